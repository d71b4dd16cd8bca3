\ Stack items, division, bits, memory and floating point.
require ../lib/show.fs

show 1 2 3 4 third fourth  5 6 0 select  5 6 1 select
show 1e 2e 3e 4e f-rot fthird ffourth
show 1e 2e fclearstack
show : t 1 >r 2 >r r'@ 1 rpick 0 rpick rdrop rdrop ; t
show -7 2 /f  -7 2 modf  -7 2 /modf  -7 3 2 */f  -7 3 2 */modf
show -7 2 /s  -7 2 mods  -7 2 /mods  -7 3 2 */s  -7 3 2 */mods
show -7 2 u/  -7 2 umod  -7 5 u/mod  -7 3 5 u*/  -7 3 5 u*/mod
show #-7. 2 du/mod  #7. -1 du/mod
show 1 0 u/
show 7 pad /f-stage1m  -9 pad /f-stage2m  -9 pad modf-stage2m  -9 pad /modf-stage2m
show 7 pad u/-stage1m  -9 pad u/-stage2m  -9 pad umod-stage2m  -9 pad u/mod-stage2m
show pad staged/-divisor @  staged/-size
show 0 pad /f-stage1m
show 1 pad u/-stage1m
show %0011 %1100 %1010 mux  0 pow2?  6 pow2?  min-n pow2?
show 0 >pow2  1 >pow2  5 >pow2  8 >pow2  -1 >pow2
show 0 log2  1 log2  255 log2  -1 log2  0 ctz  40 ctz
show min-n 1+ 4 rol  3 1 ror  3 0 ror  $180000001 4 lrol  3 1 lror  $18001 4 wrol  3 1 wror
show #3. 65 dlshift  #-3. 65 drshift  #-3. 1 darshift  #-3. 70 drol  #3. 1 dror
show #5. -1 ?dnegate  1 1 u=  1 1 u<>  #1. #1. du=  #1. #2. du<>
show 7 seed! rnd 7 seed! rnd =  10 random 10 u<  seed 0<>
show inf -inf infinity -infinity nan
show inf f. -inf f. nan f. inf fe. nan 7 2 1 f.rdp
show inf pad 9 represent pad 9 type  nan fnegate pad 4 represent pad 4 type
show 5.5e 2e fmod  -5.5e 2e fmod  5.5e -2e fmod
show "1,5" ',' >float1  "1.5" ',' >float1
show create u 1e f, 2e f, 3e f, 4e f,  u 8 u 16 2 v*  2e u 16 u 8 + 16 2 faxpy  u 24 + f@
show .5e e. 1200e e. 1e-5 e. 1e-6 e. 1.25e-7 e. 1e300 e. .1e .2e f+ e. -0e e. inf e. nan e.
show 1e15 e. 1e16 e. 1e17 e. 123456789012345678e e.
show pi 3 e.p 1234e 3 e.p 12345e 3 e.p .00012345e 3 e.p 100e 1 e.p .1e e.exact
show pi 1e20 f.s f.s-precision
show 1234.5e fp. .5e fp. 1e fp. 1e40 fp.
show pi pad 8 2 1 f>buf-rdp pad 8 type  1e-5 12 0 0 f.rdp
show create row 1 , 2 , 3 ,  row 2 th row -  row 1 th@  9 row 2 th!  row 2 th@
show -1 cell/  17 float/  17 dfloat/  17 sfloat/  /w /l /x
show 1 pad !  5 pad !@  2 pad +!@  3 pad atomic!@  1 pad atomic+!@  barrier pad @
show 8 4 pad atomic?!@  9 4 pad atomic?!@  pad @
show 255 pad !  2 pad c+!  pad @
show $1ff c>s  $18000 w>s  $180000000 l>s  -1 x>s
show $1234 wbe  $12345678 lbe  1 xbe  1 wle  1 lle  1 xle  #1. xdbe  #1. xdle
show -2 pad x!  pad x@  #7. pad xd!  pad xd@
show align here 1 x, 2 a, #3. xd, here swap -
show 3 waligned  5 laligned  9 xaligned  9 16 *aligned
show align here 1 c, walign 1 c, lalign 1 c, xalign 1 c, 4 *align here swap -
show here "abc" mem, here over -  "de" save-mem-dict type  swap ->here
show 2variable kept  "abc" save-mem kept 2!  kept free-mem-var  kept 2@
show buffer%  pad init-buffer  10 pad adjust-buffer  4 pad adjust-buffer  pad 2@ nip
show 1 wfield: fa lfield: fb xfield: fc  0 fa 0 fb 0 fc
show 8 extend-structure longer field: more end-structure  longer 0 more
show 1e 2e fp@ 3e 4e fp!  fp0 @ fp@ -  fp@ f@
show 1e 2e fp0 @ fp! fdepth
show #5. 1 ?dnegate  #5. 0 ?dnegate  1e-310 e.
show -1 1 2 du/mod  0 -2 2 du/mod
show 0 2 2 du/mod
show -1 -3 2 du/mod
