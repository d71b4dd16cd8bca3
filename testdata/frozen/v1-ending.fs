\ v1-ending.fstrace is this program's run. It has the records that release 1.0.0 skips.
defer Hook  :noname 1+ ; is Hook
: main  0 600000 0 do  hook  loop  0 / ;
main
