\ Seeded pseudo-random numbers, the same on every system with 64-bit cells.

variable generator

: reseed ( u -- )  generator ! ;

\ A linear congruential generator. Its low bits repeat early, so they are
\ thrown away.
: draw ( -- u )
  generator @ 6364136223846793005 * 1442695040888963407 +
  dup generator !  33 rshift ;

: below ( n -- 0..n-1 )  draw swap mod ;
: from-range ( low high -- low..high )  over - 1+ below + ;
: chance ( percent -- flag )  100 below > ;
