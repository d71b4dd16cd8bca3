\ How the programs print and check their results.

\ Prints a labelled result, and aborts unless it is the expected one.
: verify ( actual expected c-addr u -- )
  type ." : " over 0 .r cr
  <> abort" wrong result" ;

\ Folds a number into a 32-bit digest that depends on the order of its parts.
: mix ( digest n -- digest' )  xor 16777619 * 1+  $FFFFFFFF and ;
: mix! ( n addr -- )  tuck @ swap mix swap ! ;
