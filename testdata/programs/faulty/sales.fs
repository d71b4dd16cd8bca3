\ Adds up a shop's sales by weekday. It is wrong on purpose: docs/profiling.md
\ finds out why, and docs/coverage.md shows why its test passes.

create totals 7 cells allot  totals 7 cells erase

: total ( day -- addr )
  dup 7 u< 0= abort" no such day"
  cells totals + ;

: discounted ( price -- price' )
  dup 990 > if
    dup 9 * 10 /
  then ;

: sell ( day price -- )  discounted swap total +! ;

: refund ( day price -- )
  discounted negate
  swap total +! ;

: sales ( n -- )  0 ?do  i 7 mod  i  sell  loop ;

: test ( -- )  100 sales  0 total @ 735 <> abort" wrong total" ;
: main ( -- )  5000 sales  0 total @ 0 .r cr ;
