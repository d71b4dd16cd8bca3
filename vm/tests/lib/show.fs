\ show interprets the rest of its line, and prints the line's number, what it
\ printed, and then what it left on the stacks or else what it threw.

: show-stacks ( i*x -- )
  ." |"  depth 0 ?do depth 1- i - pick . loop
  fdepth 0 ?do fdepth 1- i - fpick fs. loop ;

: show ( "text" -- )
  sourceline# 0 .r ." : "  0 parse ['] evaluate catch postpone [ decimal
  ?dup if ." threw " . else show-stacks then  clearstacks cr ;

-1 1 rshift constant max-n
max-n invert constant min-n
warnings off
