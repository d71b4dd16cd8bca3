\ What the text interpreter reads, and failed conversions.
require ../lib/show.fs

show 1_000 $ff_ff -1_0.
show "12 x" s>number?  "-12x" s>number?  "$fg" s>number?  "1.2x" s>number? dpl @
show "'ab'" s>number?  "" s>number?  "%102" s>number  "1_0" s>number?
show 4k7 5% 2m5 -3u 1.5M 1X 1d
show 1c
show "a\"b\t c\x41" type  "" nip  s\" \y" type
show : t "a  b" ; t type
show "abc"def
show `dup ' dup =  ``dup name>string type  : t `+ ; 1 2 t execute
show 5 value v  6 ->v v  2 +>v v  : t 1 ->v 3 +>v v ; t
show addressable: 5 value w  addr w @  '>w @  ' w >addr @  : t addr w ; t @
show defer d  ' dup =>d  @>d ' dup =  : t ['] drop =>d @>d ; t ' drop =
show create row  <row> row =  <row+8> row -
show ${NO_SUCH_VARIABLE}  : t ${PATH} ; t "PATH" getenv str=
show vocabulary fruit  in fruit : apple 5 ;  fruit:apple  ' fruit:apple execute
show : m ]] 1 #2. 3e "four" type ->v [[ ; immediate  : t 7 m ; t v
show : m postpone 5 ; immediate  : t m ; t
show : m { a f: b xt: c } ]] a b c [[ ; immediate  : t [ 5 1e ' negate ] m ; t
show here bl word abc =  : keep '"' word c@ 1+ allot ;  create kept keep hello" kept count type
show 10 constant ten  : old ten ;  25 ' ten >body !  ten old ' ten execute : new ten ; new
show 1e fconstant one  2e ' one >body f!  one
show 1 2 3 4 5 6 7 8 9 10 11 .s  maxdepth-.s @
show 1 -2 ' dup ... drop  255 h.
