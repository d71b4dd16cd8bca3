\ Quotations, and the ways in which they can call back.
require lib/check.fs

: adder ( -- xt )  [: + ;] ;
t{ 1 2 adder execute -> 3 }t
: down ( n -- n ... 0 )  [: dup if dup 1- recurse then ;] execute ;
t{ 2 down -> 2 1 0 }t
: sum ( n -- total )  recursive  dup if [: dup 1- [: sum ;] execute + ;] execute then ;
t{ 4 sum -> 10 }t
