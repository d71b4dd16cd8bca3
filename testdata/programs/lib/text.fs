\ A buffer in which a program builds up its own input text.

$40000 constant /text
/text allocate throw constant text-buffer
variable #text

: clear-text ( -- )  0 #text ! ;
: built-text ( -- c-addr u )  text-buffer #text @ ;

: extend-text ( u -- c-addr )
  built-text +  swap #text +!
  #text @ /text > abort" text too long" ;

: +char ( char -- )  1 extend-text c! ;
: +text ( c-addr u -- )  dup extend-text swap move ;
: +number ( n -- )  dup abs 0 <# #s rot sign #> +text ;
