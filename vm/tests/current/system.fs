\ Commands, pipes, directories and output.
require ../lib/show.fs

show "exit 3" system $?  "kill -9 $$" system $?  "true" system $?
show .( before ) sh echo between
show "echo hi; exit 1" sh-get type $?
show "echo one; exit 2" r/o open-pipe throw dup slurp-fid type close-pipe
show stdout flush-file drop  "tr a-z A-Z" w/o open-pipe throw "up" third write-file swap close-pipe
show "a/b/c" $1ff mkdir-parents  "a/b" $1ff =mkdir  "a/b/d" $1ff =mkdir  "x/y" $1ff =mkdir
show : count-names open-dir throw { d } 0 begin pad 99 d read-dir throw while + repeat drop d close-dir ;
show "a/b" count-names  "none" open-dir nip  "none" set-dir
show "a/b" set-dir  pad 999 get-dir basename type  pad 2 get-dir  "basename $PWD" sh-get type
show "f" w/o create-file throw close-file  "f" file-status nip  "../.." set-dir  "a/b/f" delete-file
show "~+/a" file-status nip  "~/a/b" file-status nip  "rm -r a" system
show broken-pipe-error 0<  infile-id stdin =  debug-fid stderr =
show default-color error-color warning-color info-color success-color  #1000. ns
show #1000000000. >time&date&tz type
>stderr .( not on standard output)
