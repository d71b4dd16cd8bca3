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

\ gforth's TRY. The region shares the locals, and a THROW in the handler runs the handler again.
: guarded ( n -- n' )  try dup throw iferror nip negate then 1+ endtry ;
t{ 0 guarded 5 guarded -> 1 -4 }t
: in-hex { code } base @ { old } try hex code throw 0 restore old base ! endtry ;
t{ 0 in-hex 3 in-hex base @ -> 0 3 10 }t
: tries { n } try n 1+ to n deep endtry-iferror n else 0 then ;
t{ 1 tries -> 7 2 }t
: retried 0 { n } try 1 restore drop n 1+ dup to n 3 < throw endtry n ;
t{ retried -> 3 }t
: passed-on try try deep endtry-iferror 1+ throw then endtry-iferror 10 * then ;
t{ passed-on -> 80 }t
: often 0 { sum } 3000 0 do i 1 and { odd } try 4 0 do sum i + to sum loop odd throw 0 restore drop endtry loop sum ;
t{ often -> 18000 }t
