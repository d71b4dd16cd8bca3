\ A program with phases: what follows some of its words changes as it goes on.
\
\ Each sample passes through a deferred filter and an executed accumulator.
\ A phase sets both, so within a phase their successors are certain, and a
\ table learned in one phase is wrong in the others. The rest of the loop is
\ the same throughout.
\
\ `rising`, `falling` and `folding` ( n -- ) each run one phase alone.

require lib/verify.fs

variable total
variable accumulator   \ holds an xt ( n -- )
defer filter ( n -- n' )

: doubled ( n -- n' )  2* ;
: mirrored ( n -- n' )  negate ;
: parity ( n -- 0|1 )  1 and ;

: credit ( n -- )  total +! ;
: debit ( n -- )  total @ swap - total ! ;
: peak ( n -- )  total @ + 0 max total ! ;

: sample ( n -- )
  filter  dup 0< if 1- else 1+ then  accumulator @ execute ;

\ Runs the samples 1 to n.
: phase ( n filter-xt accumulator-xt -- total )
  accumulator !  is filter  0 total !
  1+ 1 ?do i sample loop  total @ ;

\ Each total is checked against its closed form.
: rising ( n -- )
  dup ['] doubled ['] credit phase  swap dup 2 + *  s" rising" verify ;

: falling ( n -- )
  dup ['] mirrored ['] debit phase  swap dup 3 + * 2/  s" falling" verify ;

: folding ( n -- )
  dup ['] parity ['] peak phase  swap dup 1+ 2/ +  s" folding" verify ;

: check ( -- )  30 rising  20 falling  11 folding ;

\ One phase fills most of the training run and little of the measuring run.
: train ( -- )  3000000 rising  1200000 falling  800000 folding ;
: measure ( -- )  6000000 folding  3000000 rising  6000000 falling ;
