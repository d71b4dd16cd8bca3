\ Extended characters, and the words left from Forth-94.
require lib/check.fs

t{ char € 'é' -> $20AC $E9 }t
t{ $7F xc-size $80 xc-size $800 xc-size $10000 xc-size -> 1 2 3 4 }t
t{ $1F600 pad xc!+ pad -  pad xc@+ swap pad - -> 4 $1F600 4 }t
t{ pad 4 s" 😀" compare  pad xchar+ xchar- -> 0 pad }t
t{ $20AC pad 2 xc!+?  $20AC pad 3 xc!+? -> pad 2 false pad 3 + 0 true }t
t{ s" €aé" +x/string x\string- s" a" compare -> 0 }t
t{ s" a€" 1- -trailing-garbage nip  s" a€" -trailing-garbage nip -> 1 4 }t
t{ s" 恭喜a" x-width  $200B xc-width -> 5 0 }t
t{ 0. <# char € xhold #> s" €" compare -> 0 }t
-77 throws -1 xemit

t{ 0. s" x12y" drop convert c@ -> 12. char y }t
t{ tib #tib @ -> source }t
t{ here : forgotten ; variable gone  forget forgotten
   here = [defined] gone -> true false }t
-15 throws forget dup
