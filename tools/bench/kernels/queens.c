// Recursion and bit operations: the n-queens problem. The same as queens.fs.

#include <stdio.h>

static long all_columns;

// The arguments are the squares of this row that are attacked, three ways.
static long Solutions(long columns, long left, long right) {
  if (columns == all_columns) return 1;
  long found = 0;
  long open = ~(columns | left | right) & all_columns;
  while (open) {
    const long bit = open & -open;
    found += Solutions(columns | bit, (left | bit) << 1, (right | bit) >> 1);
    open ^= bit;
  }
  return found;
}

int main(void) {
  all_columns = (1L << 13) - 1;
  printf("%ld\n", Solutions(0, 0, 0));
}
