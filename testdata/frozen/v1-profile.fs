\ The program of v1.fsprofile, which has something in every table.
defer step
: up ( n -- n' )  1+ ;
: down ( n -- n' )  1- ;
: pick-step ( n -- )  3 mod if ['] up else ['] down then is step ;
: walk ( -- n )  0  60 0 do  i pick-step step  loop ;
walk drop
