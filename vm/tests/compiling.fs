\ POSTPONE, IMMEDIATE, RECURSE and DOES>.
require lib/check.fs

: unless postpone 0= postpone if ; immediate
: choose unless 1 else 2 then ;
t{ 0 choose 5 choose -> 1 2 }t
: twice postpone dup postpone + ; immediate
: later postpone twice ; immediate
: doubled later ;
t{ 4 doubled -> 8 }t

3 constant three immediate   variable spot immediate   4 value four immediate
: maker create , immediate does> @ ;   5 maker five
: all three literal four literal five literal spot literal ;
t{ all -> 3 4 5 spot }t

t{ 5 :noname dup 1 > if dup 1- recurse * then ; execute -> 120 }t
: changing create does> drop 1 does> drop 2 ;  changing once
t{ once once -> 1 2 }t
: shadow 1 ;  : shadow shadow 1+ ;
t{ shadow -> 2 }t
