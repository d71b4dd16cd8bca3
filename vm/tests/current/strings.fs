\ Strings in place and on the heap, and user stacks.
require ../lib/show.fs

show "abc" 5 safe/string nip  "abc" -1 safe/string nip  "a,b,c" ',' scan-back type
show "a,b" ',' $split nosplit? >r type type r>
show "ab" ',' $split nosplit? >r nip nip nip r>
show "ab," ',' $split nosplit? >r nip nip nip r>
show "abcde" pad swap move  pad 5 2 delete  pad 5 type  "XY" pad 5 insert  pad 5 type
show pad 5 9 delete  "XYZW" pad 2 insert  pad 5 type
show "ab" save-mem "cd" append type
show "Hello" "hE" capsstring-prefix?  "H" "he" capsstring-prefix?  "aBc" "bC" capssearch -rot type
show "a\tb" typewhite  1 2 at-deltaxy  -3 0 at-deltaxy
show "€a" xc@+? nip nip  "\xffa" xc@+? rot drop  invalid-char
show "a/b/c" 2dup dirname type space basename type  "a" dirname nip
show "./a" absolute-file?  "/a" absolute-file?  "~" absolute-file?  "../a" absolute-file?
show "abc" "a*" filename-match  "abc" "?b" filename-match
show "--" string-parse a-b--type
show $variable s  s $@  s $@len
show "abc" s $!  "de" s $+!  'f' s c$+!  s $.  s $@len
show s $@ s $+!  s $.  s $@ 3 /string s $!  s $.
show s 1 2 $del  s $.  "XY" s 2 $ins  s $.  s 3 6 $del  s $.
show "123" s 2 $over  s $.  "Q" s 7 $over  s $.
show 2 s $!len  s $.  3 s $+!len s $@ drop -  s $@len
show s $free  s @  s $init  s @ 0<>  s $@len  s $off
show "a,,b," s $!  s ',' [: ." <" type ." >" ;] $iter
show [: 1 . ;] $tmp type  [: ;] $tmp nip  [: ." a" [: ." b" ;] $tmp type ." c" ;] $tmp type
show 2 [: . ;] >string-execute 2dup type drop free
show "x" s $!  [: ." y" ;] s $exec  s $.
show [: ." lost" 5 throw ;] ' $tmp catch nip  ." seen"
show "a%b" $unescape type
show $[]variable a  "c" 2 a $[]!  a $[]#  0 a $[]@  5 a $[]@  a $[]#
show "d" a $+[]!  "!" 2 a $[]+!  a [: type ." ," ;] $[]map  a $[].  5 a $[] @  a $[]#
show a $[]free  a @
: text ( -- c-addr u )  "lines.txt" ;
text w/o create-file throw dup "one\ntwo\n\nlast" rot write-file throw close-file throw
show text s $slurp-file  text s $+slurp-file  s $@len
show text r/o open-file throw dup s $slurp dup s $+slurp close-file  s $@len
show text a $[]slurp-file  a [: type ." ," ;] $[]map
show text r/o open-file throw dup a $[]slurp close-file  a $[]#
show text r/o open-file throw [: refill drop parse-name type ;] execute-parsing-file
show text file>fpath basename type  text fpath file>path basename type  text included?
show text fpath open-path-file >r 2drop close-file r>  "none" open-fpath-file
show "none" file>fpath
show text delete-file
show 3 stack  1 over >stack  2 over >stack  0 over >back  get-stack
show 3 stack: st  1 2 3 3 st set-stack  9 2 st +after  1 st -stack  st get-stack
show st stack>  st back>  st get-stack
show 3 stack stack>
show 3 stack back>
show "c:" absolute-file?  "c:x" absolute-file?
