\ Finds the number, below the program's argument, with the longest Collatz path.

require steps.fs

: longest ( limit -- n )  1 swap 1 ?do  i steps over steps > if  drop i  then  loop ;
: argument ( -- n )  0. next-arg >number 2drop drop ;
: main ( -- )  argument longest  dup . ." takes " steps . ." steps" cr ;
