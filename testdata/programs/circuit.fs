\ An event-driven logic simulator, built from objects with late binding.
\
\ Wires, gates and probes answer the same messages in their own ways. The
\ circuits do arithmetic, which Forth's own arithmetic checks.

require lib/random.fs
require lib/verify.fs

\ --- Classes -----------------------------------------------------------------

\ A class is its instances' size and a table of methods. An object starts with
\ its class. Every message takes its receiver on top of the stack.
8 constant max-messages

begin-structure /class
  field: instance-size
  max-messages cells +field method-table
end-structure

variable #messages

: message ( "name" -- )
  create  0 method-table #messages @ cells + ,  1 #messages +!
  does> ( i*x object -- j*x )  @ over @ + @ execute ;

: not-understood ( object -- )  true abort" message not understood" ;

create base-class  1 cells ,
:noname max-messages 0 do ['] not-understood , loop ; execute

0 value newest-class

: subclass ( parent "name" -- )
  create here to newest-class  here /class dup allot move ;

: attribute ( "name" -- )
  newest-class instance-size @ ['] field: execute
  newest-class instance-size ! ;

: answers ( xt "message" -- )  ' >body @ newest-class + ! ;

\ Objects live until the next circuit is begun.
$100000 constant /pool
/pool allocate throw constant pool
variable pool-used

: pooled ( u -- addr )
  dup pool-used @ + /pool > abort" circuit too large"
  pool pool-used @ +  2dup swap erase  swap pool-used +! ;

: instance ( class -- object )  dup instance-size @ pooled tuck ! ;

message notify   ( object -- )       \ one of its inputs has changed
message settle   ( object -- )       \ its turn on the agenda has come
message logic    ( gate -- level )   \ a level is true or false

\ --- The agenda: a queue of parts that have work to do -----------------------

4096 constant agenda-size   \ more than the parts of any circuit here
create agenda agenda-size cells allot
variable agenda-in
variable agenda-out

: agenda-slot ( counter -- addr )
  dup @  1 rot +!  agenda-size 1- and cells agenda + ;

: schedule ( object -- )  agenda-in agenda-slot ! ;

: propagate ( -- )
  begin agenda-out @ agenda-in @ <> while
    agenda-out agenda-slot @ settle
  repeat ;

\ --- Wires -------------------------------------------------------------------

base-class subclass wire-class
  attribute level
  attribute listeners   \ a list of pairs: the next pair, an object

: wire ( -- wire )  wire-class instance ;

: listen ( object wire -- )
  listeners  2 cells pooled >r  tuck @ r@ 2!  r> swap ! ;

: drive ( level wire -- )
  2dup level @ = if 2drop exit then
  tuck level !
  listeners @ begin ?dup while 2@ swap notify repeat ;

\ --- Parts -------------------------------------------------------------------

base-class subclass gate-class
  attribute input-a
  attribute input-b
  attribute output
  attribute waiting
  :noname  dup waiting @ if drop else true over waiting ! schedule then ;
    answers notify
  :noname  false over waiting !  dup logic swap output @ drive ;
    answers settle

: inputs ( gate -- level level )
  dup input-a @ level @  swap input-b @ level @ ;

gate-class subclass and-class    :noname inputs and ;         answers logic
gate-class subclass or-class     :noname inputs or ;          answers logic
gate-class subclass xor-class    :noname inputs xor ;         answers logic
gate-class subclass nand-class   :noname inputs and invert ;  answers logic
gate-class subclass nor-class    :noname inputs or invert ;   answers logic

: gate ( wire wire class -- wire )
  instance >r
  dup r@ input-b !  r@ swap listen
  dup r@ input-a !  r@ swap listen
  wire dup r@ output !  r> notify ;

: and-gate ( wire wire -- wire )  and-class gate ;
: or-gate ( wire wire -- wire )  or-class gate ;
: xor-gate ( wire wire -- wire )  xor-class gate ;
: nand-gate ( wire wire -- wire )  nand-class gate ;
: nor-gate ( wire wire -- wire )  nor-class gate ;

\ A probe counts the changes on its wires, glitches included.
base-class subclass probe-class
  attribute changes
  :noname  1 swap changes +! ;  answers notify

\ --- Buses: a width, then the wires from the lowest bit up -------------------

: bus-width ( bus -- n )  @ ;
: line ( bus n -- addr )  1+ cells + ;

: bus ( width -- bus )
  dup 1+ cells pooled  2dup !  swap 0 do wire over i line ! loop ;

: bus! ( u bus -- )
  dup bus-width 0 do over i rshift 1 and 0<>  over i line @ drive loop 2drop ;

: bus@ ( bus -- u )
  0 over bus-width 0 do over i line @ level @ 1 and i lshift or loop nip ;

: watch ( bus -- probe )
  probe-class instance  over bus-width 0 do 2dup swap i line @ listen loop nip ;

\ --- Arithmetic circuits -----------------------------------------------------

defer full-adder ( a b carry -- sum carry' )

: textbook-adder ( a b carry -- sum carry' )
  >r 2dup and-gate rot rot xor-gate
  dup r@ xor-gate  swap r> and-gate  rot or-gate ;

\ Four NANDs make an exclusive or; the first also gives the inverted carry.
: nand-half ( a b -- sum inverted-carry )
  2dup nand-gate >r  r@ nand-gate  swap r@ nand-gate  nand-gate r> ;

: nand-adder ( a b carry -- sum carry' )
  >r nand-half swap r> nand-half  rot nand-gate ;

\ The carry is set unless two inputs are clear.
: nor-adder ( a b carry -- sum carry' )
  >r 2dup nor-gate rot rot xor-gate
  dup r@ xor-gate  swap dup nor-gate r> nor-gate  rot nor-gate ;

\ The sum is as wide as its operands.
: adder ( bus bus -- bus )
  dup bus-width bus  locals| sum b a |
  wire  sum bus-width 0 do
    a i line @  b i line @  rot full-adder  swap sum i line !
  loop drop sum ;

\ A bus, shifted left, if a wire is set; otherwise zero.
: partial-product ( bus wire shift -- bus )
  2 pick bus-width bus  locals| product shift enable a |
  a bus-width shift do
    a i shift - line @ enable and-gate  product i line !
  loop product ;

: multiplier ( bus bus -- bus )
  locals| b a |
  a b 0 line @ 0 partial-product
  b bus-width 1 do  a b i line @ i partial-product adder  loop ;

\ --- The jobs ----------------------------------------------------------------

0 value x-bus
0 value y-bus
0 value result-bus
defer model ( x y -- result )

: new-circuit ( width -- )  0 pool-used !  dup bus to x-bus  bus to y-bus ;
: modulus ( -- u )  1 result-bus bus-width lshift ;

: trial ( -- right? )
  modulus below dup x-bus bus!  modulus below dup y-bus bus!  propagate
  model modulus 1- and  result-bus bus@ = ;

: exercise ( #trials seed -- )
  reseed  result-bus watch swap
  0 over 0 do trial - loop  swap s" right answers" verify
  ." output changes: " changes @ 0 .r cr ;

: product-circuit ( width -- )
  new-circuit  x-bus y-bus multiplier to result-bus  ['] * is model ;

: square-plus ( x y -- x*x+y )  swap dup * + ;

: square-circuit ( width -- )
  new-circuit  x-bus x-bus multiplier y-bus adder to result-bus
  ['] square-plus is model ;

: use-adder ( xt -- )  is full-adder ;

: check ( -- )
  ['] textbook-adder use-adder  3 product-circuit  4 1 exercise
  ['] nand-adder use-adder  3 square-circuit  4 2 exercise
  ['] nor-adder use-adder  3 product-circuit  4 3 exercise ;

: train ( -- )
  ['] textbook-adder use-adder  10 square-circuit  300 51 exercise
  ['] nand-adder use-adder  8 square-circuit  300 52 exercise ;

: measure ( -- )
  ['] textbook-adder use-adder  16 product-circuit  270 53 exercise
  ['] nor-adder use-adder  12 product-circuit  270 54 exercise ;
