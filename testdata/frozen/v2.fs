\ v2-last.fstrace is the end of this program's run, from `record --last 4K`.
: noise ( n -- )  1 swap 0 do  6364136223846793005 * 1+  dup 0< if then  loop drop ;
: down ( depth -- )  dup if  1- recurse  else  drop 60000 ['] noise catch drop  then ;
3 down
