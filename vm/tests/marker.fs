\ MARKER across word lists.
require lib/check.fs

wordlist constant older
older set-current  : shadowed 1 ;  definitions
variable before  here before !
marker undo
older set-current  : shadowed 2 ;  : extra ;  older >order
undo
t{ here get-current -> before @ forth-wordlist }t
t{ s" shadowed" older search-wordlist drop execute -> 1 }t
t{ s" extra" older search-wordlist  [defined] shadowed  [defined] undo -> 0 false false }t
