\ A recursive-descent JSON parser that builds a tree.
\
\ Numbers are integers, and \u escapes stop at code point 255. The input is
\ generated. The generator takes a digest of the values that it means to write,
\ and a walk of the parsed tree must arrive at the same digest.

require lib/random.fs
require lib/text.fs
require lib/verify.fs

\ --- The tree ----------------------------------------------------------------

0 constant j-null     1 constant j-false    2 constant j-true
3 constant j-number   4 constant j-string   5 constant j-array
6 constant j-object

\ An object's children are its keys and values in turn.
begin-structure /node
  field: node-kind
  field: node-sibling
  field: node-value     \ a number, a string's address or the first child
  field: node-length    \ of a string
end-structure

$200000 constant /arena
/arena allocate throw constant arena
variable arena-used

: arena-top ( -- addr )  arena arena-used @ + ;

: claim ( u -- addr )
  arena-top  swap arena-used +!
  arena-used @ /arena > abort" document too large" ;

: new-node ( value kind -- node )
  arena-used @ aligned arena-used !
  /node claim >r
  r@ node-kind !  r@ node-value !  0 r@ node-sibling !  r> ;

\ --- Scanning ----------------------------------------------------------------

100 constant syntax-error
10 constant newline-char

variable cursor
variable input-end

: require-that ( flag -- )  0= syntax-error and throw ;
: at-end? ( -- flag )  cursor @ input-end @ = ;
: peek ( -- char | 0 )  at-end? if 0 else cursor @ c@ then ;
: advance ( -- )  1 cursor +! ;
: take ( -- char )  peek dup require-that advance ;
: take? ( char -- flag )  peek = dup if advance then ;
: must-take ( char -- )  take? require-that ;

: blank? ( char -- flag )
  dup bl =  over newline-char = or  over 9 = or  swap 13 = or ;

: skip-blanks ( -- )  begin peek blank? while advance repeat ;
: decimal? ( char -- flag )  [char] 0 [char] 9 1+ within ;

: hex-digit ( char -- n )
  dup decimal? if [char] 0 - exit then
  $20 or [char] a -  dup 6 u< require-that  10 + ;

\ --- Parsing -----------------------------------------------------------------

defer json-value ( -- node )

: keyword ( kind c-addr u -- node )
  over + swap do i c@ must-take loop  0 swap new-node ;

: magnitude ( -- u )
  peek decimal? require-that
  [char] 0 take? if 0 exit then
  0 begin peek decimal? while 10 * take [char] 0 - + repeat ;

: json-number ( -- node )
  [char] - take? if magnitude negate else magnitude then
  j-number new-node ;

: code-point ( -- char )
  0  4 0 do 4 lshift take hex-digit or loop
  dup 256 < require-that ;

: unescape ( -- char )
  take case
    [char] b of 8 endof
    [char] t of 9 endof
    [char] n of newline-char endof
    [char] f of 12 endof
    [char] r of 13 endof
    [char] u of code-point endof
    dup [char] " =  over [char] \ = or  over [char] / = or  require-that  dup
  endcase ;

: json-string ( -- node )
  [char] " must-take  arena-top
  begin take dup [char] " <> while
    dup bl < 0= require-that
    dup [char] \ = if drop unescape then  1 claim c!
  repeat drop
  arena-top over -  swap j-string new-node  tuck node-length ! ;

\ A link is the cell that will point to the next child.
: link-child ( link node -- link' )  dup rot !  node-sibling ;

: element ( link -- link' )  json-value link-child ;

: member ( link -- link' )
  skip-blanks json-string link-child
  skip-blanks [char] : must-take  element ;

\ Parses the items between brackets, each of them with xt ( link -- link' ).
: container ( xt closing-char kind -- node )
  advance skip-blanks  0 swap new-node  swap >r
  r@ take? if r> drop nip exit then
  tuck node-value
  begin over execute  [char] , take? 0= until
  2drop  r> must-take ;

:noname ( -- node )
  skip-blanks peek case
    [char] " of json-string endof
    [char] { of ['] member [char] } j-object container endof
    [char] [ of ['] element [char] ] j-array container endof
    [char] t of j-true s" true" keyword endof
    [char] f of j-false s" false" keyword endof
    [char] n of j-null s" null" keyword endof
    json-number swap
  endcase skip-blanks ; is json-value

: parse-json ( c-addr u -- node )
  over + input-end !  cursor !  0 arena-used !
  json-value  at-end? require-that ;

\ --- The digest of a tree ----------------------------------------------------

-1 constant end-mark

: mix-string ( digest node -- digest' )
  dup node-value @  swap node-length @
  over + swap ?do i c@ mix loop ;

: mix-tree ( digest node -- digest' )
  tuck node-kind @ mix  swap dup node-kind @ case
    j-number of node-value @ mix endof
    j-string of mix-string endof
    j-array < if drop else
      node-value @
      begin ?dup while tuck recurse swap node-sibling @ repeat
      end-mark mix
    then 0
  endcase ;

\ --- Generating documents ----------------------------------------------------

\ The style of a document. The shares are percentages.
0 value indented?
0 value object-share
0 value string-share
0 value escape-share

variable intended   \ the digest of what has been written
variable nesting

: intend ( n -- )  intended mix! ;

: +break ( -- )
  indented? if newline-char +char  nesting @ 2* 0 ?do bl +char loop then ;

: +escape ( -- char )
  [char] \ +char  4 below case
    0 of [char] n +char newline-char endof
    1 of [char] " dup +char endof
    2 of [char] \ dup +char endof
    s" u00e9" +text $E9 swap
  endcase ;

: +letter ( -- char )  [char] a [char] z from-range dup +char ;

: +string ( -- )
  j-string intend  [char] " +char
  12 below 0 ?do escape-share chance if +escape else +letter then intend loop
  [char] " +char ;

: +keyword ( -- )
  3 below dup intend case
    j-null of s" null" endof
    j-false of s" false" endof
    j-true of s" true" endof
  endcase +text ;

: +scalar ( -- )
  string-share chance if +string exit then
  20 chance if +keyword exit then
  j-number intend  -5000 100000 from-range dup intend +number ;

defer +value ( -- )

: +member ( -- )  +string [char] : +char +value ;

: +items ( xt -- )
  1 nesting +!
  8 below 0 ?do i if [char] , +char then +break dup execute loop drop
  -1 nesting +!  +break  end-mark intend ;

: +object ( -- )
  j-object intend  [char] { +char ['] +member +items [char] } +char ;

: +array ( -- )
  j-array intend  [char] [ +char ['] +value +items [char] ] +char ;

:noname ( -- )
  100 nesting @ 20 * - chance 0= if +scalar exit then
  object-share chance if +object else +array then ; is +value

\ --- The jobs ----------------------------------------------------------------

: round-trip? ( -- flag )
  clear-text  0 intended !  0 nesting !  +value
  0 built-text parse-json mix-tree  intended @ = ;

: documents ( n seed -- )
  reseed  0 over 0 do round-trip? - loop
  swap s" documents read back" verify
  ." last digest: " intended @ 0 .r cr ;

: rejected ( n c-addr u -- n' )
  ['] parse-json catch if 2drop 1+ else drop then ;

: style ( indented? objects strings escapes -- )
  to escape-share  to string-share  to object-share  to indented? ;

: check ( -- )
  0  s" [1, 2" rejected  s" [1,]" rejected  s" {1: 2}" rejected
  s" tru" rejected  s" 01" rejected  s" [] []" rejected
  6 s" bad documents rejected" verify
  true 50 50 20 style  2 3 documents ;

: train ( -- )  false 40 30 10 style  280 11 documents ;
: measure ( -- )  true 70 55 3 style  520 12 documents ;
