\ Listings, debugging words and blocks. A listing's layout is our own, so each is only searched.
require ../lib/show.fs

: prints? ( xt c-addr u -- flag ) 2>r >string-execute 2r> search nip nip ;
: block! ( c-addr u n -- ) buffer dup 1024 blank swap move update ;

show vocabulary shelf  also shelf definitions : book ; get-current previous definitions constant books
show ' vocs "shelf" prints?  ' vocs "book" prints?
show books ' wordlist-words "book" prints?  books ' wordlist-words "swap" prints?
show ' vlist "books" prints?  ' .included "show.fs" prints?
show : cube dup dup * * ;  ``cube ' name-see "dup dup * *" prints?
show ' !!fixme!! catch 0<>
show : wary warning" odd" ;  1 0 wary  2 true wary
show variable seen  [: depth seen ! ;] is printdebugdata  : peek ~~ ;  seen on 7 peek seen @ 0>
show "b.fb" open-blocks  "1 1 +load 2 3 +thru" 1 block!  "2" 2 block!  "3" 3 block!
show "4 --> 0" 4 block!  "5" 5 block!  flush  1 load
1 . \\\ 2 .
3 .
