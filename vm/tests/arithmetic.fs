\ Mixed and double arithmetic at the sign bit. The printed part is compared with gforth's.
require lib/check.fs

t{ -7 2 /mod 7 -2 /mod -> 1 -4 -1 -4 }t
t{ -7. 2 sm/rem -7. 2 fm/mod -> -1 -3 1 -4 }t
t{ min-n min-n m* -> 0 1 62 lshift }t
t{ -1 -1 um* -> 1 -2 }t
t{ 1 -2 -1 um/mod -> 0 -1 }t
t{ min-n -1 m* -1 fm/mod -> 0 min-n }t
t{ max-n max-n max-n */ -> max-n }t
t{ -1 0 1 m+  0 1 -1 m+ -> 0 1 -1 0 }t
t{ 0 min-n dabs  min-n 0 d2*  0 -1 d2/ -> 0 min-n 0 1 min-n -1 }t
t{ 0 min-n -1 max-n d<  0 min-n -1 max-n du< -> true false }t
t{ -1 max-n max-n max-n m*/ -> -1 max-n }t
t{ -5. 1 2 m*/ -> -3. }t

\ Division on both sides of 32 bits.
: edge ( n -- x )  5 /mod 31 + 1 swap lshift + 2 - ;
: quotients  15 0 do  15 0 do  j edge i edge /mod . .  loop  i edge 7 /mod . . cr  loop ;  quotients

variable seed  1 seed !
: random ( -- x )  seed @ 6364136223846793005 * 1442695040888963407 + dup seed ! dup 29 rshift xor ;
: sample ( -- )
  random random 2dup d. 2dup ud. 2dup random 1 or ud/mod d. u.
  2/ 2/ random 40 rshift 8388608 - random 1 rshift 1 or m*/ d. cr ;
: samples 200 0 do sample loop ;  samples
