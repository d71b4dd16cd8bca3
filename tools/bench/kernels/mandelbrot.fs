\ Floating-point arithmetic: the Mandelbrot set. The same as mandelbrot.c.

: iterations { f: a f: b -- n }
  0e 0e { f: x f: y }
  200 0 do
    4e x x f* y y f* f+ f< if i unloop exit then
    x x f* y y f* f- a f+  2e x f* y f* b f+  to y to x
  loop 200 ;

: picture { size f: left f: top f: step -- }
  0 size 0 do size 0 do
    i s>d d>f step f* left f+  j s>d d>f step f* top f+  iterations +
  loop loop 0 .r cr ;

: train ( -- )  200 -0.9e 0e 0.002e picture ;
: measure ( -- )  800 -2e -1.2e 0.003e picture ;
