\ Nothing that a program does may harm the host: each of these is a THROW or an ior.
require lib/check.fs

-9 throws 0 @
-9 throws 1 -8 !
-9 throws pad -1 type
-9 throws pad pad max-n move
-9 throws pad -1 0 fill
-9 throws pad -1 pad 1 search
-9 throws -1 2 evaluate
-9 throws pad max-n stdin read-file
-9 throws 5 execute
-9 throws 5 compile,
-9 throws 5 name>string
-9 throws 5 set-current
: forged 12345 >r ;
-9 throws forged
defer astray  7 ' astray defer!
-9 throws astray

: runaway recurse ;
-5 throws runaway
: flood begin 1 again ;
-3 throws flood
: float-flood begin 1e again ;
-44 throws float-flood
: drain begin drop again ;
-4 throws drain
-4 throws -1 pick
-4 throws max-n n>r
: hoard { a } a recurse ;
-5 throws 1 hoard
: nest s" nest" evaluate ;
-5 throws nest
defer catcher  :noname ['] catcher catch throw ; is catcher
-5 throws catcher
: endless-include s" lib/endless.fs" included ;
t{ ' endless-include catch 0<> -> true }t

-10 throws 1 0 /
-10 throws 1. 1 0 m*/
-11 throws min-n -1 /
-11 throws 0 1 1 um/mod
-8 throws max-n allot
-8 throws min-n allot
: unmoved ( xt -- )  here >r catch r> dp ! throw ;
-8 throws [: unused 7 - allot 1 , ;] unmoved
-8 throws [: unused allot 1 c, ;] unmoved
-8 throws [: -8 dp ! 1 , ;] unmoved
-8 throws [: 0 dp ! pad allot ;] unmoved
-8 throws [: pad here - allot ;] unmoved
-9 throws state 8 - @
: overfill <# begin 1 hold again ;
-17 throws overfill
-24 throws 5 1 base ! ' . catch decimal throw
-49 throws 1000 set-order
-19 throws pad 256 nextname create
-16 throws :
-35 throws -1 block

-22 throws : open if ;
-22 throws : shut then ;
-22 throws : crossed begin loop ;
-22 throws : stray leave ;
-14 throws if
-22 throws : unguarded endtry ;
-22 throws : unfinished try endtry ;
-22 throws [loop]
-22 throws [begin] [loop]
-22 throws [begin] 1 drop
-22 throws [i]

: trying try recurse endtry-iferror throw then ;
-5 throws trying
-9 throws 0 sp!
-9 throws -1 rp!
-521 throws ' cr 99 outfile-execute
-12 throws pad clear-path
-548 throws pad 5000 included
: misplaced here >r 0 dp ! ['] align catch r> dp ! throw ;
-8 throws misplaced

t{ 8 allocate throw dup free swap free -> 0 -60 }t
t{ pad free  pad 8 resize  -1 allocate nip -> -60 pad -61 -59 }t
t{ 99 close-file  pad 1 99 write-file  99 file-size nip nip -> -521 -521 -521 }t
t{ source-id close-file 0<> -> true }t
