\ Defining words, values, name tokens and vocabularies.
require ../lib/show.fs

show : m 1 lit, #2. 2lit, 3e flit, "four" slit, ; immediate  : t m [ 5 ] aliteral ; t -rot type
show in-colon-def?  : t [ in-colon-def? ] literal ; t
show create five 5 , does> @ 1+ ;  five  : t five ; t
show : con create , ['] @ set-does> ;  1 con a 2 con b  a b
show : con create , [: @ 2* ;] set-does> ;  3 con c  : t c ; t
show : op 1 ;  [: drop 2 lit, ;] set-optimizer  : t op ; op t
show : op 1 ;  opt: drop 3 lit, ;  : t op ; op t
show : cs 1 ;  [: 2 lit, ;] set-compsem  : t cs ; cs t
show : cs 1 ;  compsem: 3 lit, ;  : t cs ; cs t
show inline: plus ]] + [[ ;inline  : t 1 2 plus ; t 3 4 plus
show 5 constant model  ' model create-from six [defined] six reveal 6 , six
show noname 5 value  latestxt noname-from 7 , latestxt execute
show : early ; : later ;  ' early make-latest immediate  ' early immediate?  ' later immediate?
show forward odd?  : even? dup if 1- odd? else drop true then ;
show : odd? dup if 1- even? then ;  7 odd? 7 even?  .unresolved
show user u1 5 u1 ! u1 @  auser u2  uvalue u3 3 to u3 u3 ' u3 >uvalue @  udefer u4
show 8 uallot up@ + 4 over ! @
show avariable v1  1 aconstant v2  2 avalue v3  v2 v3
show :noname defers 'cold 1 ; is 'cold  action-of 'image 0<>  action-of bootmessage 0<>
show 5 value v  2 +to v v  : t 3 +to v ; t v
show 1e fvalue fv  2e +to fv fv  #1. 2value dv  : t #2. +to dv ; t dv
show defer d  :is d 5 ;  d  : t preserve d ;  ' dup is d  t d
show ' negate ' d [: 3 d ;] wrap-xt d
show : d+! dup >r 2@ d+ r> 2! ;
show to-table: pair-table 2! d+! n/a n/a [noop]
show ' >body pair-table to-class: pair-to
show : pair create 2, ['] 2@ set-does> ['] pair-to set-to ;  #5. pair p
show #2. +to p p  : t #1. to p #3. +>p p ; t
show ' dup is p
show 0 value: a cvalue: b scvalue: c wvalue: e swvalue: f lvalue: g slvalue: h constant size  size
show pad size erase  5 pad to a  2 pad +to a  -1 pad to b  -1 pad to c  pad a pad b pad c
show : t -1 pad to e -1 pad to f -1 pad to g -1 pad to h -1 pad +to e -1 pad +to h ; t
show pad e pad f pad g pad h
show 0 2value: a fvalue: b sfvalue: c dfvalue: e $value: f defer: g value[]: h $value[]: k constant size
show pad size erase  #1. pad to a  #2. pad +to a  pad a  1e pad to b  1e pad +to b  pad b
show 1e pad to c  2e pad +to c  pad c  4e pad to e  pad e
show "ab" pad to f  "c" pad +to f  pad f type  ' negate pad is g  3 pad g  pad action-of g ' negate =
show 5 2 pad to h  1 2 pad +to h  2 pad h  "x" 1 pad to k  "y" 1 pad +to k  1 pad k type
show : one ; : two ;  latestnt ' two =  ``two name>link ``one =  ' dup xt>name ``dup =
show ``if compile-only?  ``dup compile-only?  ``if immediate?  ``dup obsolete?
show : t [comp'] dup postpone, [comp'] negate postpone, ; immediate  : m t ; immediate  : u m ; 1 u
show also root definitions : in-root 5 ; previous definitions  in-root
show cs-vocabulary exact  in exact : Ab 1 ;  "Ab" ' exact >wordlist find-name-in 0<>  "ab" ' exact >wordlist find-name-in
show cs-wordlist constant list  list in-wordlist variable x  "x" list find-name-in 0<>
show forth-wordlist .voc  0 [: forth-wordlist = - ;] map-vocs
show : t also environment context @ previous ; t environment-wordlist =
show : one ; : two ;  ' one >body ' one >body =  ' one >body ' two >body =  ' dup >body here =
show : unused-part body> postpone branch postpone ;code ;  1
