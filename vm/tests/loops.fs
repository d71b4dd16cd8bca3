\ Loop bounds, negative steps, and wrapping at the sign bit.
require lib/check.fs

variable step
: stepped ( limit start step -- indices )  step ! do i step @ +loop ;
t{ 4 0 2 stepped -> 0 2 }t
t{ 5 0 2 stepped -> 0 2 4 }t
t{ 0 4 -2 stepped -> 4 2 0 }t
t{ 0 3 -2 stepped -> 3 1 }t
t{ 0 0 -1 stepped -> 0 }t
t{ -2 1 -1 stepped -> 1 0 -1 -2 }t
t{ min-n 1+ max-n 1- 1 stepped -> max-n 1- max-n min-n }t
t{ max-n min-n -1 stepped -> min-n max-n }t
t{ 0 0 max-n stepped -> 0 max-n -2 }t
t{ 0 1 min-n stepped -> 1 }t

: upto ?do i loop ;       t{ 3 3 upto -> }t  t{ 1 -1 upto -> -1 0 }t
: signed +do i loop ;     t{ -1 1 signed -> }t  t{ 1 -1 signed -> -1 0 }t
: unsigned u+do i loop ;  t{ 1 -1 unsigned -> }t  t{ 2 0 unsigned -> 0 1 }t
: down -do i 2 -loop ;    t{ 0 4 down -> 4 2 }t  t{ 0 5 down -> 5 3 1 }t  t{ 4 4 down -> }t
: counted for i next ;    t{ 2 counted -> 2 1 0 }t  t{ 0 counted -> 0 }t

: nested 2 0 do 9 0 do i 2 = if leave then j i loop loop ;
t{ nested -> 0 0 0 1 1 0 1 1 }t
: escape 5 0 do 5 0 do i j * 6 = if j i unloop unloop exit then loop loop ;
t{ escape -> 2 3 }t
: two-exits begin dup while dup 5 <> while 1- repeat 50 else 0 then ;
t{ 7 two-exits 3 two-exits -> 5 50 0 0 }t
: skip-caller r> drop ;  : skipped 1 skip-caller 2 ;  : outer skipped 3 ;
t{ outer -> 1 3 }t
