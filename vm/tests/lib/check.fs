\ t{ code -> expected items }t aborts unless both sides leave the same items.

create results 32 cells allot
variable #results

: t{ ( -- )  depth abort" the stack was not empty" ;
: -> ( i*x -- )  depth #results !  #results @ 0 ?do results i cells + ! loop ;
: }t ( i*x -- )
  depth #results @ <> abort" wrong number of results"
  #results @ 0 ?do results i cells + @ <> abort" wrong result" loop ;

\ Interprets the rest of the line, which must throw `code`.
: throws ( code "text" -- )
  >r 0 parse ['] evaluate catch dup 0= abort" nothing was thrown"
  dup r> <> if . true abort" another code was thrown" then drop 2drop ;

-1 1 rshift constant max-n
max-n invert constant min-n
