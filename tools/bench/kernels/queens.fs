\ Recursion and bit operations: the n-queens problem. The same as queens.c.

0 value all-columns

\ The arguments are the squares of this row that are attacked, three ways.
: solutions ( columns left right -- n )
  0 0 locals| found open right left columns |
  columns all-columns = if 1 exit then
  columns left or right or invert all-columns and to open
  begin open while
    open dup negate and >r
    columns r@ or  left r@ or 2*  right r@ or 2/  recurse found + to found
    open r> xor to open
  repeat found ;

: queens ( n -- )
  1 swap lshift 1- to all-columns  0 0 0 solutions 0 .r cr ;

: train ( -- )  11 queens ;
: measure ( -- )  13 queens ;
