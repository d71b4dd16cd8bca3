\ Reversi, played against itself by alpha-beta search.
\
\ The move generator is checked against the known sizes of the game tree, and
\ the search against plain minimax. Training and measuring play whole games
\ from different random openings.

require lib/random.fs
require lib/verify.fs

\ --- The board ---------------------------------------------------------------

\ Ten squares by ten: a rim round the playing area stops every walk.
0 constant vacant   1 constant black   2 constant white   3 constant rim

create board 100 allot
11 constant first-square
89 constant square-limit

black value player

: opponent ( -- colour )  3 player - ;
: change-turn ( -- )  opponent to player ;
: disc@ ( square -- colour )  board + c@ ;
: disc! ( colour square -- )  board + c! ;

: new-board ( -- )
  board 100 rim fill
  9 1 do  board i 10 * + 1+ 8 vacant fill  loop
  white 44 disc!  black 45 disc!  black 54 disc!  white 55 disc!
  black to player ;

: discs ( colour -- n )
  0 square-limit first-square do over i disc@ = - loop nip ;

\ --- Making and taking back moves --------------------------------------------

create directions  -11 , -10 , -9 , -1 , 1 , 9 , 10 , 11 ,
: direction ( n -- step )  cells directions + @ ;

\ The squares that were changed, each move's followed by their number.
create history 2048 allot
variable #history

: remember ( u -- )  history #history @ + c!  1 #history +! ;
: recall ( -- u )  -1 #history +!  history #history @ + c@ ;

\ Does a run of the opponent's discs start next to the square, and end at one
\ of the player's?
: brackets? ( square step -- flag )
  tuck +  dup disc@ opponent <> if 2drop false exit then
  begin over + dup disc@ opponent <> until
  nip disc@ player = ;

: legal? ( square -- flag )
  dup disc@ vacant <> if drop false exit then
  8 0 do
    dup i direction brackets? if drop true unloop exit then
  loop drop false ;

: can-move? ( -- flag )
  square-limit first-square do i legal? if true unloop exit then loop false ;

: flip-run ( square step -- )
  swap begin over + dup disc@ opponent = while
    player over disc!  dup remember
  repeat 2drop ;

: play ( square -- )
  #history @ swap
  8 0 do
    dup i direction 2dup brackets? if flip-run else 2drop then
  loop
  player swap disc!
  #history @ swap - remember  change-turn ;

: take-back ( square -- )
  vacant swap disc!
  recall 0 do player recall disc! loop  change-turn ;

\ The number of ways to play the next few moves.
: tree-size ( depth -- n )
  dup 0= if drop 1 exit then
  0 square-limit first-square do
    i legal? if i play  over 1- recurse +  i take-back then
  loop nip ;

\ --- Evaluation --------------------------------------------------------------

\ One quarter of the board. Corners cannot be lost; their neighbours give them
\ away.
create quarter
   90 , -15 ,  12 ,   6 ,
  -15 , -35 ,  -3 ,  -2 ,
   12 ,  -3 ,   4 ,   2 ,
    6 ,  -2 ,   2 ,   1 ,

create weights 100 cells allot
: weight ( square -- addr )  cells weights + ;
: fold ( 1..8 -- 0..3 )  1- dup 7 swap - min ;

: spread-weights ( -- )
  weights 100 cells erase
  9 1 do 9 1 do
    j fold 4 * i fold + cells quarter + @  j 10 * i + weight !
  loop loop ;
spread-weights

\ Scores are from the side of the player to move.
: appraise ( -- score )
  0 square-limit first-square do
    i disc@ case
      player of i weight @ + endof
      opponent of i weight @ - endof
    endcase
  loop ;

1000000 constant unbeatable
: final-score ( -- score )  player discs opponent discs - 1000 * ;

\ --- Search ------------------------------------------------------------------

\ The squares, best first, so that cut-offs come early.
create ranking 64 allot
: ranked ( n -- square )  ranking + c@ ;

: insert-ranked ( square n -- )
  begin dup while
    2dup 1- ranked weight @ swap weight @ < while
    dup 1- ranked over ranking + c!  1-
  repeat then
  ranking + c! ;

: rank-squares ( -- )
  64 0 do  i 8 /mod 10 * + first-square +  i insert-ranked  loop ;
rank-squares

variable #nodes

\ Exact between alpha and beta; otherwise a bound on the side that it fell.
: alpha-beta ( alpha beta depth -- score )
  1 #nodes +!
  dup 0= if drop 2drop appraise exit then
  1- false locals| moved? depth-left beta alpha |
  64 0 do
    i ranked legal? if
      true to moved?
      i ranked play
      beta negate alpha negate depth-left recurse negate
      i ranked take-back
      alpha max to alpha
      alpha beta < 0= if leave then
    then
  loop
  moved? if alpha exit then
  change-turn can-move?
  if beta negate alpha negate depth-left recurse else final-score then
  negate change-turn ;

: minimax ( depth -- score )
  dup 0= if drop appraise exit then
  1- unbeatable negate  square-limit first-square do
    i legal? if i play  over recurse negate max  i take-back then
  loop nip ;

: best-move ( depth -- square )
  1- unbeatable negate 0 locals| choice alpha depth-left |
  64 0 do
    i ranked legal? if
      i ranked play
      unbeatable negate alpha negate depth-left alpha-beta negate
      i ranked take-back
      dup alpha > if to alpha  i ranked to choice else drop then
    then
  loop choice ;

\ --- Games -------------------------------------------------------------------

: random-move ( -- square )
  begin 64 below ranked dup legal? 0= while drop repeat ;

\ Passes if need be. False when neither side can move.
: game-on? ( -- flag )  can-move? dup 0= if drop change-turn can-move? then ;

: opening ( #moves seed -- )
  reseed  new-board  0 #history !
  0 ?do game-on? if random-move play then loop ;

\ Plays the game out, and returns a digest of its moves.
: play-out ( depth -- digest )
  0 #nodes !  0
  begin game-on? while over best-move dup play mix repeat nip
  ." black " black discs . ." white " white discs .
  ." positions " #nodes @ 0 .r cr ;

\ --- The jobs ----------------------------------------------------------------

: check ( -- )
  0 0 opening  3 tree-size 56 s" games of three moves" verify
  6 1 opening
  unbeatable negate unbeatable 2 alpha-beta  2 minimax s" score" verify ;

: train ( -- )
  10 21 opening  3 play-out 4177054617 s" first game" verify
  14 23 opening  3 play-out 795446241 s" second game" verify ;

: measure ( -- )
  6 22 opening  4 play-out 627240356 s" first game" verify
  8 24 opening  4 play-out 3574502065 s" second game" verify ;
