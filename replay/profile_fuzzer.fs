\ What the profile fuzzer runs: a little of every kind of control flow and of
\ name lookup. A profile trained on this is the fuzzer's seed.

variable total
defer step ( n -- n' )
: grow ( n -- n' )  3 * 1+ ;
: shrink ( n -- n' )  2/ ;
: scaler ( n "name" -- )  create , does> @ * ;
2 scaler twice

: fib ( n -- n' )  dup 1 > if dup 1- recurse swap 2 - recurse + then ;
: picky ( n -- n )  dup 7 mod 0= if 5 throw then ;
: bail ( -- )  r> drop ;
: early ( n -- n' )  dup 3 and if bail then 1+ ;
: kind ( n -- n' )  3 mod case 0 of 10 endof 1 of 20 endof 30 swap endcase ;

: round ( n -- )
  dup 1 and if ['] grow else ['] shrink then is step
  step twice early kind  ['] picky catch if drop 0 then  total +! ;
: spoken ( -- )  20 0 do s" total @ 1+ total !" evaluate loop ;
: main ( -- )  200 0 do i round loop  spoken  12 fib . total @ . ;

main
marker undo  : total ( -- addr )  pad ;  0 total !  spoken  undo  main
