\ A stack machine with call frames, its assembler, and programs to run on it.
\
\ Training and measuring run different guest programs, so the order of the
\ instructions differs as it does between the users of a real interpreter.
\ The expected results are facts of arithmetic.

require lib/verify.fs

\ --- The machine -------------------------------------------------------------

create image 1024 allot
$40000 cells allocate throw constant heap
$4000 cells allocate throw constant operands

variable pc        \ the next byte of the image
variable top       \ the topmost operand
variable frame     \ the running function's first argument
variable running

: push ( x -- )  1 cells top +!  top @ ! ;
: pop ( -- x )  top @ @  -1 cells top +! ;
: pop2 ( -- x1 x2 )  pop pop swap ;
: byte ( -- u )  pc @ c@  1 pc +! ;
: wide ( -- u )  byte byte 8 lshift or ;
: target ( -- addr )  wide image + ;
: slot ( -- addr )  byte cells frame @ + ;
: heap-cell ( u -- addr )  cells heap + ;

\ Callers are remembered apart from the operands, two cells to each.
$4000 cells allocate throw constant callers
variable caller

: enter-function ( addr #arguments -- )
  pc @ frame @ caller @ 2!  2 cells caller +!
  1- cells top @ swap - frame !  pc ! ;

: leave-function ( -- )
  pop  frame @ 1 cells - top !  push
  -2 cells caller +!  caller @ 2@ frame ! pc ! ;

\ --- The instruction set -----------------------------------------------------

create handlers 32 cells allot
variable #opcodes
variable #image

: byte, ( u -- )  image #image @ + c!  1 #image +! ;
: wide! ( u offset -- )  image +  2dup c!  swap 8 rshift swap 1+ c! ;
: wide, ( u -- )  #image @ wide!  2 #image +! ;

\ Gives a handler the next opcode, and names the word that assembles it.
: instruction ( xt "name" -- )
  #opcodes @ cells handlers + !
  create #opcodes @ ,  1 #opcodes +!
  does> ( -- )  @ byte, ;

:noname  false running ! ;                    instruction halt,
:noname  wide push ;                          instruction push,
:noname  slot @ push ;                        instruction load,
:noname  pop slot ! ;                         instruction store,
:noname  1 slot +! ;                          instruction bump,
:noname  pop heap-cell @ push ;               instruction peek,
:noname  pop2 heap-cell ! ;                   instruction poke,
:noname  pop2 + push ;                        instruction add,
:noname  pop2 - push ;                        instruction sub,
:noname  pop2 * push ;                        instruction mul,
:noname  pop2 / push ;                        instruction div,
:noname  pop2 mod push ;                      instruction mod,
:noname  pop2 < 1 and push ;                  instruction less,
:noname  pop2 = 1 and push ;                  instruction equal,
:noname  target pc ! ;                        instruction jump,
:noname  target pop if drop else pc ! then ;  instruction unless,
:noname  target byte enter-function ;         instruction invoke,
' leave-function                              instruction return,

: step ( -- )  byte cells handlers + @ execute ;

\ The image starts with a halt, to which the outermost function returns.
halt,

: run ( x1..xn n entry -- x )
  operands top !  callers caller !  image pc !
  >r dup >r  begin ?dup while dup roll push 1- repeat
  r> r> image + swap enter-function
  true running !  begin step running @ 0= until  pop ;

\ --- The assembler -----------------------------------------------------------

: function ( "name" -- )  #image @ constant ;
: num ( u -- )  push, wide, ;
: get ( slot -- )  load, byte, ;
: set ( slot -- )  store, byte, ;
: inc ( slot -- )  bump, byte, ;
: calls ( entry #arguments -- )  invoke, swap wide, byte, ;
: zeros ( n -- )  0 do 0 num loop ;   \ a function's own variables

: hole ( -- orig )  #image @ 0 wide, ;
: if, ( -- orig )  unless, hole ;
: then, ( orig -- )  #image @ swap wide! ;
: else, ( orig -- orig' )  jump, hole swap then, ;
: begin, ( -- dest )  #image @ ;
: while, ( dest -- orig dest )  if, swap ;
: repeat, ( orig dest -- )  jump, wide, then, ;

\ Repeats while one slot is less than another, counting the first one up.
: for, ( slot limit-slot -- slot orig dest )
  >r begin, over get r> get less, while, ;
: next, ( slot orig dest -- )  rot inc repeat, ;

\ --- Guest programs ----------------------------------------------------------

function fibonacci   \ 0: n
  0 get 2 num less, if, 0 get return, then,
  0 get 1 num sub, fibonacci 1 calls
  0 get 2 num sub, fibonacci 1 calls  add, return,

function gcd   \ 0: a, 1: b
  begin, 1 get while,
    0 get 1 get mod,  1 get 0 set  1 set
  repeat,
  0 get return,

\ Euler's function: how many numbers below n are coprime to it.
function totient   \ 0: n, 1: candidate, 2: count
  2 zeros
  1 0 for,
    0 get 1 get gcd 2 calls  1 num equal, if, 2 inc then,
  next,
  2 get return,

function primes-below   \ 0: n, 1: candidate, 2: multiple, 3: count
  3 zeros
  1 0 for, 1 num 1 get poke, next,
  2 num 1 set
  1 0 for,
    1 get peek, if,
      3 inc  1 get 1 get mul, 2 set
      begin, 2 get 0 get less, while,
        0 num 2 get poke,  2 get 1 get add, 2 set
      repeat,
    then,
  next,
  3 get return,

function ackermann   \ 0: m, 1: n
  0 get 0 num equal, if, 1 get 1 num add, return, then,
  0 get 1 num sub,
  1 get if, 0 get 1 get 1 num sub, ackermann 2 calls else, 1 num then,
  ackermann 2 calls return,

function collatz-steps   \ 0: n, 1: steps
  1 zeros
  begin, 1 num 0 get less, while,
    0 get 2 num mod,
    if, 0 get 3 num mul, 1 num add, else, 0 get 2 num div, then,
    0 set  1 inc
  repeat,
  1 get return,

\ The start below n from which the Collatz sequence is longest.
function longest-collatz   \ 0: n, 1: start, 2: steps, 3: most steps, 4: winner
  4 zeros
  1 0 for,
    1 get collatz-steps 1 calls 2 set
    3 get 2 get less, if, 2 get 3 set  1 get 4 set then,
  next,
  4 get return,

\ Sorts the multiples of a stride modulo a prime n, by insertion, and counts
\ those that end up at their own index: all n of them.
function sort-residues   \ 0: n, 1: stride, 2: index, 3: gap, 4: item, 5: count
  4 zeros
  2 0 for,
    2 get 1 get mul, 0 get mod, 4 set  2 get 3 set
    begin,
      3 get if, 4 get 3 get 1 num sub, peek, less, else, 0 num then,
    while,
      3 get 1 num sub, peek, 3 get poke,  3 get 1 num sub, 3 set
    repeat,
    4 get 3 get poke,
  next,
  0 num 2 set
  2 0 for, 2 get peek, 2 get equal, if, 5 inc then, next,
  5 get return,

\ --- The jobs ----------------------------------------------------------------

: check ( -- )
  7 1 fibonacci run            13 s" fibonacci" verify
  12 1 totient run             4 s" totient" verify
  30 1 primes-below run        10 s" primes" verify
  2 3 2 ackermann run          9 s" ackermann" verify
  10 1 longest-collatz run     9 s" longest collatz" verify
  11 4 2 sort-residues run     11 s" sorted" verify ;

: train ( -- )
  22 1 fibonacci run           17711 s" fibonacci" verify
  5000 1 totient run           2000 s" totient" verify
  10000 1 primes-below run     1229 s" primes" verify ;

: measure ( -- )
  3 6 2 ackermann run          509 s" ackermann" verify
  1000 1 longest-collatz run   871 s" longest collatz" verify
  499 191 2 sort-residues run  499 s" sorted" verify ;
