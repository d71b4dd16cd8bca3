\ Byte stores in counted loops: the sieve of Eratosthenes. The same as sieve.c.

1000000 constant capacity
capacity allocate throw constant candidates

: strike ( limit prime -- )
  tuck dup * 2dup > if do 0 candidates i + c! dup +loop else 2drop then drop ;

: primes-below ( limit -- n )
  candidates over 1 fill
  0 over 2 do candidates i + c@ if 1+ over i strike then loop nip ;

: sieves ( limit n -- )
  0 swap 0 do over i - primes-below + loop nip 0 .r cr ;

: train ( -- )  50000 100 sieves ;
: measure ( -- )  capacity 40 sieves ;
