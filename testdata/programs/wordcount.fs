\ Word frequencies: a chained hash table that grows, deletion, and a heap sort.
\
\ The text is generated from numbered words, a few of them common and most of
\ them rare. The generator tallies the numbers in a plain array, and the table
\ must agree with that tally.

require lib/random.fs
require lib/text.fs
require lib/verify.fs

\ --- The hash table ----------------------------------------------------------

\ The key's characters follow the entry.
begin-structure /entry
  field: entry-next
  field: entry-hash
  field: entry-count
  field: entry-length
end-structure

: entry-key ( entry -- c-addr u )  dup /entry + swap entry-length @ ;

0 value buckets
0 value #buckets   \ a power of two
variable #entries

: string-hash ( c-addr u -- hash )
  5381 rot rot over + swap ?do 33 * i c@ xor loop  dup 15 rshift xor ;

: bucket ( hash -- link )  #buckets 1- and cells buckets + ;

: new-buckets ( n -- )
  dup to #buckets  cells dup allocate throw  dup to buckets  swap erase ;

: new-table ( -- )  16 new-buckets  0 #entries ! ;

: link-entry ( entry -- )
  dup entry-hash @ bucket  2dup @ swap entry-next !  ! ;

: relink-chain ( entry|0 -- )
  begin ?dup while dup entry-next @ swap link-entry repeat ;

: grow ( -- )
  buckets #buckets  dup 2* new-buckets
  0 do dup i cells + @ relink-chain loop  free throw ;

: new-entry ( c-addr u -- entry )
  dup /entry + allocate throw >r
  2dup string-hash r@ entry-hash !  r@ entry-length !  0 r@ entry-count !
  r@ entry-key move  r> ;

: insert-key ( c-addr u -- entry )
  #entries @ #buckets = if grow then
  new-entry dup link-entry  1 #entries +! ;

: find-key ( c-addr u -- entry|0 )
  2dup string-hash dup >r bucket @
  begin dup while
    dup entry-hash @ r@ = if
      >r 2dup r@ entry-key compare r> swap
      0= if nip nip r> drop exit then
    then
    entry-next @
  repeat
  nip nip r> drop ;

: count-word ( c-addr u -- )
  2dup find-key ?dup if nip nip else insert-key then
  1 swap entry-count +! ;

: frequency ( c-addr u -- n )  find-key dup if entry-count @ then ;

: unlink ( link -- )
  dup @  dup entry-next @ rot !  free throw  -1 #entries +! ;

\ Deletes the entries for which xt ( entry -- flag ) is true.
: delete-where ( xt -- )
  #buckets 0 do
    i bucket begin dup @ while
      2dup @ swap execute if dup unlink else @ entry-next then
    repeat drop
  loop drop ;

: any-entry ( entry -- true )  0<> ;
: free-table ( -- )  ['] any-entry delete-where  buckets free throw ;

\ --- Splitting text into words -----------------------------------------------

: to-lower ( char -- char' )  dup [char] A [char] Z 1+ within $20 and or ;
: letter? ( char -- flag )  [char] a [char] z 1+ within ;

create token 64 allot
variable #token

: end-token ( -- )  #token @ if token #token @ count-word  0 #token ! then ;
: +token ( char -- )  token #token @ + c!  1 #token +! ;

: count-text ( c-addr u -- )
  over + swap ?do
    i c@ to-lower dup letter? if +token else drop end-token then
  loop end-token ;

\ --- Ranking -----------------------------------------------------------------

0 value ranks
: rank ( n -- addr )  cells ranks + ;

: collect ( -- )
  #entries @ cells allocate throw to ranks
  0  #buckets 0 do
    i bucket @ begin ?dup while
      2dup swap rank !  swap 1+ swap entry-next @
    repeat
  loop drop ;

\ The more frequent word comes first, and then the alphabet decides.
: ranks-after? ( n1 n2 -- flag )
  rank @ swap rank @
  over entry-count @ over entry-count @ -
  ?dup if nip nip else entry-key rot entry-key compare then 0> ;

: exchange ( n1 n2 -- )  rank swap rank  2dup @ swap @  rot !  swap ! ;

: sift-down ( size parent -- )
  swap >r
  begin dup 2* 1+ dup r@ < while
    dup 1+ r@ < if dup 1+ over ranks-after? - then
    2dup swap ranks-after? while
    tuck exchange
  repeat then
  2drop r> drop ;

: heap-sort ( n -- )
  0 over 2/ do dup i sift-down -1 +loop
  begin 1- dup 0> while dup 0 exchange  dup 0 sift-down repeat drop ;

: misplaced ( -- n )  0 #entries @ 1 ?do i 1- i ranks-after? - loop ;

: .rank ( n -- )  rank @ dup entry-count @ 8 .r space entry-key type cr ;

\ --- Generating text ---------------------------------------------------------

0 value #vocabulary
0 value tallies
2variable syllables   \ two letters each

: tally ( word# -- addr )  cells tallies + ;

\ A word is its number, written with syllables for digits.
: +spelling ( word# -- )
  begin
    syllables 2@ nip 2/ /mod swap
    2* syllables 2@ drop + 2 +text
  ?dup 0= until ;

: pick-word ( -- word# )  #vocabulary below 1+ below 1+ below ;

: capitalise ( c-addr -- )  dup c@ $20 xor swap c! ;

: +sentence ( -- )
  built-text +
  3 14 from-range 0 do
    i if 10 chance if [char] , +char then bl +char then
    pick-word  1 over tally +!  +spelling
  loop
  capitalise  s" . " +text ;

\ --- The jobs ----------------------------------------------------------------

: miscounted ( -- n )
  0 #vocabulary 0 do
    clear-text i +spelling  built-text frequency i tally @ <> -
  loop ;

: words-seen ( times -- n )  0 #vocabulary 0 do over i tally @ > 0= - loop nip ;
: rare? ( entry -- flag )  entry-count @ 3 < ;

: survey ( #sentences #vocabulary seed -- )
  reseed  to #vocabulary
  #vocabulary cells dup allocate throw to tallies  tallies swap erase
  new-table
  0 do clear-text +sentence built-text count-text loop
  #entries @ 1 words-seen s" different words" verify
  miscounted 0 s" miscounted" verify
  ['] rare? delete-where
  #entries @ 3 words-seen s" seen three times" verify
  collect  #entries @ heap-sort
  misplaced 0 s" out of order" verify
  3 0 do i .rank loop
  ranks free throw  tallies free throw  free-table ;

: check ( -- )  s" dabeki" syllables 2!  10 40 1 survey ;

: train ( -- )
  s" kasitenohamuyorewa" syllables 2!  10000 5000 31 survey ;

: measure ( -- )
  s" anerinonatenestiorteofedisitalarsttontng" syllables 2!
  28000 30000 32 survey ;
