\ Double-entry book-keeping in a small language that EVALUATE runs.
\
\     asset cash   income sales
\     on 2024 3 14   12 dollars 50 cents from sales to cash   memo first sale
\
\ Most of the time goes to the text interpreter: parsing, looking names up in
\ three word lists, and converting numbers. The journal is generated, and the
\ generator keeps books of its own, which the ledger must match.

require lib/random.fs
require lib/text.fs
require lib/verify.fs

\ --- Accounts ----------------------------------------------------------------

wordlist constant verbs
0 value chart   \ the word list of the accounts' names

begin-structure /account
  field: balance     \ in cents; debits are positive
  field: category
end-structure

0 constant assets   1 constant incomes   2 constant expenses

256 constant max-accounts
create accounts max-accounts /account * allot
variable #accounts

: account ( n -- account )  /account * accounts + ;

: open-account ( category "name" -- )
  #accounts @ max-accounts = abort" too many accounts"
  #accounts @ account  1 #accounts +!
  tuck category !  0 over balance !
  get-current >r  chart set-current  constant  r> set-current ;

200 constant unknown-account
201 constant out-of-order

: parse-account ( "name" -- account )
  parse-name chart search-wordlist 0= unknown-account and throw  execute ;

: category-total ( category -- cents )
  0 #accounts @ 0 ?do
    over i account category @ = if i account balance @ + then
  loop nip ;

\ --- Postings ----------------------------------------------------------------

variable today
variable payer
variable #postings
variable #memo-characters

: post ( cents account -- )
  over negate payer @ balance +!  balance +!  1 #postings +! ;

: day-number ( year month day -- n )  rot 12 * rot + 31 * + ;

\ --- The language ------------------------------------------------------------

get-current verbs set-current

: asset ( "name" -- )  assets open-account ;
: income ( "name" -- )  incomes open-account ;
: expense ( "name" -- )  expenses open-account ;

: dollars ( n -- cents )  100 * ;
: cents ( cents n -- cents' )  + ;
: percent ( cents n -- cents' )  100 */ ;
: each ( n cents -- cents' )  * ;
: holdings ( account -- cents )  balance @ 0 max ;

: from ( "name" -- )  parse-account payer ! ;
: to ( cents "name" -- )  parse-account post ;

\ Pays part of an amount, and leaves the rest.
: withhold ( cents percent "name" -- cents' )
  over 100 */ dup parse-account post - ;

: on ( "year month day" -- )
  3 0 do parse-name evaluate loop day-number
  dup today @ < out-of-order and throw  today ! ;

: memo ( "text" -- )  0 parse nip #memo-characters +! ;

\ Runs the rest of the line n times.
: times ( n "text" -- )
  0 parse rot 0 ?do 2dup 2>r evaluate 2r> loop 2drop ;

set-current

\ Runs a line of the language, and puts the search order back whatever happens.
: book ( c-addr u -- )
  2>r get-order  forth-wordlist chart verbs 3 set-order
  2r> ['] evaluate catch  dup if nip nip then
  >r set-order r> throw ;

: new-books ( -- )
  wordlist to chart
  0 #accounts !  0 today !  0 #postings !  0 #memo-characters ! ;

\ --- Generating a journal ----------------------------------------------------

create expected max-accounts cells allot
: expected-balance ( n -- addr )  cells expected + ;

2variable name-stem
variable days-gone
variable source-account

: +word ( c-addr u -- )  +text bl +char ;
: +figure ( n -- )  +number bl +char ;
: +account ( n -- )  name-stem 2@ +text +figure ;
: +any-account ( -- n )  #accounts @ below dup +account ;

: +category ( n -- )
  3 mod case
    assets of s" asset" endof
    incomes of s" income" endof
    expenses of s" expense" endof
  endcase +word ;

: open-accounts ( n c-addr u -- )
  name-stem 2!  new-books  expected max-accounts cells erase  0 days-gone !
  0 do clear-text i +category i +account built-text book loop ;

: +date ( -- )
  s" on" +word  10 chance if 1 days-gone +! then
  days-gone @ 28 /mod 12 /mod  2000 + +figure  1+ +figure  1+ +figure ;

: +amount ( -- cents )
  1 500 from-range dup +figure s" dollars" +word  100 *
  60 chance if 100 below dup +figure s" cents" +word + then ;

: +from ( -- )  s" from" +word +any-account source-account ! ;

: expect-posting ( cents n -- )
  over negate source-account @ expected-balance +!  expected-balance +! ;

: +to ( cents -- )  s" to" +word +any-account expect-posting ;

: +payment ( -- )  +amount +from +to ;

: +purchase ( -- )
  2 12 from-range dup +figure +amount s" each" +word *  +from +to ;

: +wages ( -- )
  +amount +from
  5 30 from-range dup +figure s" withhold" +word
  over * 100 /  dup +any-account expect-posting  - +to ;

: +levy ( -- )
  +any-account dup expected-balance @ 0 max  s" holdings" +word
  1 3 from-range dup +figure s" percent" +word  * 100 /
  s" from" +word  swap dup +account source-account !  +to ;

: +instalments ( -- )
  2 4 from-range dup +figure s" times" +word  +amount * +from +to ;

\ The kinds of entry in a journal: a string of digits, one drawn for each line.
2variable entry-mix

create entry-kinds
  ' +payment , ' +purchase , ' +wages , ' +levy , ' +instalments ,

: +entry ( -- )
  +date
  entry-mix 2@ below + c@ [char] 0 - cells entry-kinds + @ execute
  25 chance if s" memo as agreed by letter" +text then ;

\ --- The jobs ----------------------------------------------------------------

: agreeing ( -- n )
  0 #accounts @ 0 do i account balance @ i expected-balance @ = - loop ;

: journal ( #lines seed c-addr u -- )
  entry-mix 2!  reseed
  0 do clear-text +entry built-text book loop
  agreeing #accounts @ s" accounts that agree" verify
  assets category-total
  incomes category-total expenses category-total + negate s" assets" verify
  ." postings: " #postings @ 0 .r cr ;

: refusal ( c-addr u -- code )  ['] book catch dup if nip nip then ;

: check ( -- )
  6 s" box" open-accounts  12 1 s" 01234" journal
  s" 1 dollars from nowhere" refusal unknown-account s" unknown account" verify
  s" on 1999 1 1" refusal out-of-order s" early date" verify ;

: train ( -- )  40 s" shop-" open-accounts  3600 61 s" 0001112234" journal ;
: measure ( -- )  200 s" dept/" open-accounts  11000 62 s" 0001222344" journal ;
