\ gforth's everyday words. The printed part is compared with gforth's.
require lib/check.fs

: typed { a d: b f: c w^ d d^ e -- comment } c f>d drop a b d @ e 2@  9 to a a ;
t{ 1 2 3 4e 5 6 7 typed -> 4 1 2 3 5 6 7 9 }t
struct  char% field tag  cell% 2* field pair  end-struct item%
t{ item% 0 tag 0 pair -> 8 24 0 8 }t
vocabulary fruit  also fruit definitions  : apple 1 ;  previous definitions
t{ [defined] apple also fruit apple previous -> false 1 }t
' + alias plus   s" made" nextname : 7 ;   noname : 8 ; latestxt constant nameless
t{ made nameless execute plus -> 15 }t
t{ s" made" find-name dup name>int execute swap name>string s" made" str= -> 7 true }t
t{ [ifdef] made 1 [ifundef] made 2 [else] 3 [then] [else] 4 [endif] -> 1 3 }t
t{ $-10 #10 %101 &12 'a' 0x1F -> -16 10 5 12 97 31 }t
t{ s" a b" 32 scan 32 skip s" b" str=  s" abc" s" ab" string-prefix? -> true true }t
t{ s" hi" pad place pad count s" hi" str= -> true }t
t{ -1 pad ! 258 pad w! pad uw@ pad sl@ -> 258 -65278 }t
t{ s" abc" ' parse-name execute-parsing nip -> 3 }t
: sums 2 1 const-does> f>d drop + ;  1 2 3e sums five
t{ five -> 1 5 }t
defer hook  ' made is hook  :noname defers hook 1+ ; is hook
t{ hook -> 8 }t
t{ s" FORTHSIGHT_NO_SUCH_VARIABLE" getenv nip -> 0 }t
t{ s" no/such/file" r/o open-file nip -> -514 }t

: nested-pictures 12. <<# # 34. <<# #s #> type #>> # #> type #>> ;  nested-pictures cr
255 hex. -1. ud. -5 4 .r 5 0 u.r -7. 5 d.r 1 2 .s 2drop cr
s\" a\tb\x41\101\"\n" type
: shown fdup f. fdup fs. fdup fe. fdup 7 3 1 f.rdp 12 2 1 f.rdp cr ;
0e shown  1e shown  -1.5e shown  1e 3e f/ shown  12345.678e shown  1e20 shown  -2.5e-7 shown
3 set-precision  999.9e shown  0.01234e shown

t{ 3 0 [do] [i] [loop]  0 4 [do] [i] -2 [+loop]  2 [for] [i] [next]  1 1 [?do] 9 [loop] -> 0 1 2 4 2 0 2 1 0 }t
t{ 1 [begin] 2* dup 9 > [until]  2 0 [do] 2 0 [do] [i] [loop] [loop] -> 16 0 1 0 1 }t
t{ 3 [begin] dup [while] 1- [repeat]
   -> 0 }t
: unrolled [ 3 0 ] [do] [i] [loop] ;
t{ unrolled -> 0 1 2 }t

table constant cased
cased set-current  : Key 1 ;  : key 2 ;  : ^key 3 ;  : DUP 4 ;  definitions
t{ s" Key" cased search-wordlist drop execute  s" KEY" cased search-wordlist -> 1 0 }t
t{ cased >order  Key key ^key DUP dup  previous DUP -> 1 2 3 4 4 4 }t

:noname 1 ;  :noname 2 postpone literal ;  interpret/compile: dual
: compiled dual ;  : deferred postpone dual ; immediate  : postponed deferred ;
t{ dual ' dual execute compiled postponed -> 1 1 2 2 }t

t{ s" -12" s>number?  s" 1x" s>number? nip nip  s" 3" s>unumber? -> -12. true false 3. true }t
t{ s" 7" snumber?  s" 1.25" snumber?  s" x" snumber? -> 7 -1 125. 3 0 }t
t{ s" $1F" pad place pad number  s" x" pad place pad number? -> 31. pad 0 }t
align 0 c, here constant padding
t{ padding c@ -> bl }t
t{ here 16 dp +! here over - swap dp ! -> 16 }t
t{ 7 8 sp@ @  sp@ sp0 @ swap - -> 7 8 8 24 }t
: rewound sp@ >r 1 2 3 r> sp!  5 >r rp@ @ rdrop  rp@ 6 >r rp! ;
t{ 4 rewound -> 4 5 }t
struct  char% create-field first  cell% create-field second  2drop
t{ first @ second @ -> 0 8 }t

s" out.txt" w/o create-file throw constant out
:noname 1 . ." two" cr ;  out outfile-execute  out close-file throw
t{ s" out.txt" slurp-file s\" 1 two\n" str=  outfile-id -> true stdout }t

: rest-is-prose begin refill 0= until ;  rest-is-prose
The last line is not interpreted either.
