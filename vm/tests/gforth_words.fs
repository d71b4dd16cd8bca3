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
: shown fdup f. fdup fs. fdup fe. fdup 7 3 1 f.rdp 12 2 0 f.rdp cr ;
0e shown  1e shown  -1.5e shown  1e 3e f/ shown  12345.678e shown  1e20 shown  -2.5e-7 shown
3 set-precision  999.9e shown  0.01234e shown
