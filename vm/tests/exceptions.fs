\ What THROW restores.
require lib/check.fs

: deep 1 >r 2 3 4 5 0 do 7 throw loop ;
t{ 9 ' deep catch -> 9 7 }t
: eats drop drop 8 throw ;
t{ 1 2 3 ' eats catch depth nip nip nip nip -> 4 }t
: floats-left 1e 2e 3 throw ;
t{ ' floats-left catch fdepth -> 3 0 }t
: inner { a b } a b + throw ;
: keeps-locals { x } 1 2 ['] inner catch nip nip x ;
t{ 5 keeps-locals -> 3 5 }t
: in-text s" 1 2 6 throw 3" evaluate ;
t{ ' in-text catch source-id 0> -> 6 true }t
: in-loop 0 3 0 do ['] deep catch + i + loop ;
t{ in-loop -> 24 }t
: again-thrown ['] deep catch 1+ throw ;
t{ ' again-thrown catch -> 8 }t
: changes-base hex 1 throw ;
t{ ' changes-base catch base @ decimal -> 1 16 }t
: refuses abort" no" ;
t{ 0 ' refuses catch -> 0 }t
-2 throws 1 refuses
-13 throws no-such-word
