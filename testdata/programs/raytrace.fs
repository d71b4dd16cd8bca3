\ A ray tracer: spheres over a chequered floor, with shadows and reflections.
\
\ Forth-2012 has no floating-point locals, so these are gforth's: { f: x }.
\ Only the four operations and the square root are used. IEEE 754 fixes their
\ results, so a picture has the same digest on every system.

require lib/random.fs
require lib/verify.fs

\ --- Vectors: three numbers on the floating-point stack ----------------------

3 floats constant /vector

: v@ ( addr -- ) ( F: -- x y z )  dup f@ float+ dup f@ float+ f@ ;
: v! ( addr -- ) ( F: x y z -- )  dup 2 floats + f!  dup float+ f!  f! ;

: v+ { f: x f: y f: z f: a f: b f: c -- }  x a f+  y b f+  z c f+ ;
: v- { f: x f: y f: z f: a f: b f: c -- }  x a f-  y b f-  z c f- ;
: dot { f: x f: y f: z f: a f: b f: c -- }  x a f*  y b f* f+  z c f* f+ ;
: scaled { f: x f: y f: z f: k -- }  x k f*  y k f*  z k f* ;
: square ( F: r -- r*r )  fdup f* ;

: normalised { f: x f: y f: z -- }
  x y z  1e  x square y square f+ z square f+ fsqrt  f/ scaled ;

: vector ( "name" -- )  falign here /vector allot constant ;
: >real ( n -- ) ( F: -- r )  s>d d>f ;

\ --- The scene ---------------------------------------------------------------

begin-structure /sphere
  /vector +field centre
  ffield: radius
  ffield: albedo    \ the share of light that it scatters
  ffield: mirror    \ the share that it reflects
end-structure

32 constant max-spheres
max-spheres /sphere * allocate throw constant spheres
variable #spheres

vector sun   \ the direction towards it

: sphere ( n -- sphere )  /sphere * spheres + ;

: add-sphere ( F: x y z radius albedo mirror -- )
  #spheres @ max-spheres = abort" too many spheres"
  #spheres @ sphere  1 #spheres +!
  dup mirror f!  dup albedo f!  dup radius f!  centre v! ;

: new-scene ( F: x y z -- )  normalised sun v!  0 #spheres ! ;

\ --- Intersections -----------------------------------------------------------

1e30 fconstant far
1e-6 fconstant near   \ keeps a ray from hitting the surface that it leaves

vector origin
vector heading   \ of unit length

: along ( F: distance -- x y z )
  { f: distance }  heading v@ distance scaled  origin v@ v+ ;

: ahead-only ( F: distance -- distance|far )
  fdup near f< if fdrop far then ;

: sphere-distance ( sphere -- ) ( F: -- distance|far )
  { ball }
  ball centre v@ origin v@ v- { f: x f: y f: z }
  x y z heading v@ dot { f: closest }
  ball radius f@ square  closest square f+  x y z x y z dot f-
  fdup f0< if fdrop far exit then
  fsqrt closest fswap f- ahead-only ;

\ The floor is the plane y = 0.
: floor-distance ( F: -- distance|far )
  heading float+ f@ { f: slope }
  slope f0< if origin float+ f@ slope f/ fnegate ahead-only else far then ;

\ The nearest sphere, or 0 when the floor or nothing is nearer.
: nearest ( -- sphere|0 ) ( F: -- distance|far )
  0 floor-distance { winner f: best }
  #spheres @ 0 ?do
    i sphere sphere-distance
    fdup best f< if to best  i sphere to winner else fdrop then
  loop
  winner best ;

: blocked? ( -- flag )
  #spheres @ 0 ?do
    i sphere sphere-distance far f< if true unloop exit then
  loop false ;

\ --- Shading -----------------------------------------------------------------

0.15e fconstant ambient

\ The light that falls at the ray's origin. Turns the ray towards the sun.
: daylight ( F: nx ny nz -- light )
  sun v@ dot { f: facing }
  facing f0< if ambient exit then
  sun v@ heading v!
  blocked? if ambient else facing 0.85e f* ambient f+ then ;

: tile ( F: r -- ) ( -- n )  floor f>d d>s ;

: chequer ( F: x y z -- albedo )
  tile fdrop tile + 1 and if 0.9e else 0.3e then ;

: sky ( F: -- light )  0.8e heading float+ f@ 0.5e f* f- ;

: reflected { f: x f: y f: z f: nx f: ny f: nz -- }
  x y z  nx ny nz  x y z nx ny nz dot 2e f* scaled  v- ;

\ The light that comes back along the ray, which is used up.
: radiance ( bounces -- ) ( F: -- light )
  nearest { bounces ball f: distance }
  distance far f< 0= if sky exit then
  distance along origin v!
  ball 0= if origin v@ chequer  0e 1e 0e daylight f* exit then
  origin v@ ball centre v@ v- normalised { f: nx f: ny f: nz }
  heading v@ nx ny nz reflected { f: x f: y f: z }
  nx ny nz daylight ball albedo f@ f*
  bounces 0> 0e ball mirror f@ f< and if
    x y z heading v!
    bounces 1- recurse ball mirror f@ f* f+
  then ;

\ --- The camera --------------------------------------------------------------

vector eye
4 constant max-bounces

: aim ( F: x y -- )  1e normalised heading v!  eye v@ origin v! ;

: grey ( F: light -- ) ( -- 0..255 )  0e fmax 1e fmin fsqrt 255e f* f>d d>s ;

: pixel { column row size -- grey }
  column >real size >real f/ 0.5e f-
  0.3e row >real size >real f/ f-  aim
  max-bounces radiance grey ;

: render { size -- digest }
  0  size 0 do  size 0 do  i j size pixel mix  loop loop ;

\ --- Scenes ------------------------------------------------------------------

: hundredths ( low high -- ) ( F: -- r )  from-range >real 100e f/ ;

\ Matt balls of many sizes on the floor, under a high sun.
: pebbles ( n seed -- )
  reseed  0.3e 1e -0.4e new-scene  0e 2e -3e eye v!
  0 do
    20 70 hundredths { f: size }
    -300 300 hundredths  size  100 700 hundredths  size
    40 95 hundredths  i 4 mod if 0e else 0.3e then  add-sphere
  loop ;

\ Mirrors that float round a large one, under a low sun.
: baubles ( n seed -- )
  reseed  -1e 0.6e -0.5e new-scene  0.2e 2.5e -2e eye v!
  0e 1.5e 5e 1.5e 0.1e 0.85e add-sphere
  0 do
    -350 350 hundredths  50 300 hundredths  200 800 hundredths
    25 60 hundredths  20 40 hundredths  40 60 hundredths  add-sphere
  loop ;

\ --- The jobs ----------------------------------------------------------------

: thousandths ( F: r -- ) ( -- n )  1000e f* fround f>d d>s ;

\ A ray that passes 3 from the centre of a sphere of radius 5 enters it 4
\ before its closest point.
: check ( -- )
  0e 1e 0e new-scene  3e 9e 10e 5e 1e 0e add-sphere
  0e 9e 0e eye v!  0e 0e aim
  nearest drop thousandths 6000 s" distance" verify
  3 1 baubles  6 render 2638475812 s" picture" verify ;

: train ( -- )  9 41 pebbles  135 render 27408791 s" picture" verify ;
: measure ( -- )  14 42 baubles  175 render 402337712 s" picture" verify ;
