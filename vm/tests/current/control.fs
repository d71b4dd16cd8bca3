\ Control structures, locals and closures.
require ../lib/show.fs

show : t case dup 0< ?of drop -1 endof dup 0> ?of drop 1 endof 0 endcase ; -5 t 0 t 5 t
show : t case 2dup > ?of tuck - contof 2dup < ?of over - contof endcase ; 48 18 t
show : t case dup . 1 of endof dup 1 and ?of case 1 of 0 endof dup endcase 3 * 1+ contof 2/ next-case ; 6 t
show : t -[do i -1 +loop ; 0 3 t  3 3 t  3 2 t  -1 0 t
show : t u-[do i -2 +loop ; 1 5 t  -1 0 t
show : t pad swap 8 array>mem mem+do i pad - loop ; 3 t 0 t
show : t pad swap 8 mem-do i pad - loop ; 24 t 0 t
show : t pad 16 8 mem+do pad 4 2 mem-do i j - loop loop ; t
show : t 5 0 do delta-i 3 +loop ; t
show : t once 1 then 2 ; t t
show : t ['] dup execute-exit 5 ; 1 t
show : t begin [ cs-drop ] ahead assume-live then 1 exit unreachable ; t
show 3 0 [do] int-[i] [loop]
show : t 5 fast-throw ; ' t catch-nobt
show : t {: a | b } { c -- :} a b c ; 1 2 t
show : t { c: a } a 300 to a a 250 +to a a ; 513 t
show : t { a f: b d: c } 1 +to a 1e +to b #1. +to c a b c ; 1 1e #1. t
show : t { xt: x } x action-of x ['] dup = ['] drop is x 9 x ; 1 ' dup t
show : t { a[ 2 cells ] | b[ 3 ] } 7 b[ c! a[ 2@ b[ c@ ; 1 2 pad 2! pad t
show : t [n:h + ;] ; 1 t 2 t  10 over execute  10 fourth execute  2swap free-closure free-closure
show : t [n:d 1+ ;] execute ; 1 t  : t [n:l 1+ ;] execute ; 2 t  : t [n:h1 1+ ;] execute ; 3 t
show : t [d:d d2* ;] execute ; #1. t  : t [d:l ;] execute ; #2. t
show : t [d:h ;] execute ; #3. t  : t [d:h1 ;] execute ; #4. t
show : t [f:d f2* ;] execute [f:l f2* ;] execute [f:h f2* ;] execute [f:h1 f2* ;] execute ; 1e t
show : t [{: a d: b f: c xt: x :}h a b c x ;] ; 1 #2. 3e ' negate t execute
show : t [{: a :}d a 1 +to a a ;] ; 5 t dup execute rot execute
show : t [{: a b :}h1 a b - ;] ; 5 3 t execute
show : t 7 [: allocate throw ;] [{: a :}xt a ;] ; t execute
show : t dup 0= ?exit dup [{: n :}l n ;] >r 1- recurse r> execute + ; 10 t
show : t 0 1000 0 do i [n:h + ;] dup >r execute r> free-closure loop ; t
show : t [n:d ;] ; 4 t constant four  defer d  four is d  : u d ; u
