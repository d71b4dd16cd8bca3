\ The program of the version 1 traces. It needs every flow and every escape.
: constant' create , does> @ ;
7 constant' seven
defer step
: fact dup 1 > if dup 1- recurse * else drop 1 then ;
: skip r> drop ;
: early skip 1 ;
: fail 3 throw ;
variable n
: pile r> drop 1 n +! n @ 1200 < if recurse then ;
: piled pile ;
here 8000000 allot constant area
: slow 4 0 do area area 1+ 7000000 move loop ;
: main 3 0 do seven step drop early ['] fail catch drop loop piled slow ;
' fact is step main
