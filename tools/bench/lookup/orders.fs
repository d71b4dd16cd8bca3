\ Sentences interpreted under a search order of 16 word lists. Each list has 40
\ names of its own, and all of them define the same 8 others. A few names are
\ much hotter than the rest, and most have a usual successor.

require programs/lib/random.fs
require programs/lib/text.fs

16 constant #lists
40 constant #own
8 constant #shared
#lists #own * #shared + constant #names

variable total
create lists #lists cells allot

: +name ( n -- )  dup 3 mod if s" item-" else s" w" then +text +number bl +char ;
: define-name ( n -- )
  clear-text s" : " +text dup +name +number s"  total +! ;" +text
  built-text evaluate ;

: fill-list ( n -- )
  wordlist 2dup swap cells lists + ! set-current
  #shared 0 do i define-name loop
  #own 0 do i #lists * over + #shared + define-name loop drop ;
: fill-lists ( -- )  #lists 0 do i fill-list loop  forth-wordlist set-current ;
fill-lists

\ The list `first` is searched first, and Forth's own last.
: deepen ( first -- )
  >r forth-wordlist
  r> 1+ #lists bounds do i #lists mod cells lists + @ loop  #lists 1+ set-order ;

: any-name ( -- n )  #names below 1+ below 1+ below ;
: next-name ( n -- n' )  70 chance if 7 * 3 + 97 mod else drop any-name then ;
: sentence ( -- )
  clear-text any-name 200 0 do dup +name next-name loop drop ;

: recite ( #sentences seed -- )
  reseed 0 do
    #lists below deepen  sentence  10 0 do built-text evaluate loop
  loop  total @ . cr ;

: train ( -- )  300 1 recite ;
: measure ( -- )  2000 2 recite ;
