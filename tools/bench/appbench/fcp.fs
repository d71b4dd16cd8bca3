\ Training input for fcp: three positions that its benchmark does not search.
\ Load fcp first.

4 sd
setup r1bq1rk1/pp1nbppp/2p1pn2/3p2B1/2PP4/2N1PN2/PP3PPP/2RQKB1R w
benchThink drop
5 sd
setup 2r2rk1/1b2qppp/p3pn2/1p6/3N4/1B2P3/PP2QPPP/2RR2K1 b
benchThink drop
6 sd
setup 8/5pk1/6p1/R6p/5P1P/5KP1/1r6/8 w
benchThink drop
