\ Training input for brainless: openings, middle games and endings, none of
\ which its benchmark plays. Load benchmark.fs first.

: ponder ( depth c-addr u -- )  epd>position  to max-think-limit  cm cr ;

small-board  -1 to abort-time
4 s" rnbqkb1r/pp2pppp/3p1n2/8/3NP3/8/PPP2PPP/RNBQKB1R w KQkq - " ponder
4 s" r1bq1rk1/pp1nbppp/2p1pn2/3p2B1/2PP4/2N1PN2/PP3PPP/2RQKB1R w K - " ponder
4 s" 2r2rk1/1b2qppp/p3pn2/1p6/3N4/1B2P3/PP2QPPP/2RR2K1 b - - " ponder
5 s" 8/5pk1/6p1/R6p/5P1P/5KP1/1r6/8 w - - " ponder
6 s" 8/2k2p2/1p2p1p1/3nP3/1P3P2/3B2P1/3K4/8 b - - " ponder
8 s" 8/pp3k2/2p5/3p1p2/3P1P2/2P1K3/PP6/8 w - - " ponder
