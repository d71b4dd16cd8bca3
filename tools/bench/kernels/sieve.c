// Byte stores in counted loops: the sieve of Eratosthenes. The same as
// sieve.fs.

#include <stdio.h>
#include <string.h>

enum { kCapacity = 1000000 };
static char candidates[kCapacity];

static void Strike(long limit, long prime) {
  for (long i = prime * prime; i < limit; i += prime) candidates[i] = 0;
}

static long PrimesBelow(long limit) {
  memset(candidates, 1, limit);
  long count = 0;
  for (long i = 2; i < limit; ++i) {
    if (candidates[i]) {
      ++count;
      Strike(limit, i);
    }
  }
  return count;
}

int main(void) {
  long total = 0;
  for (long i = 0; i < 40; ++i) total += PrimesBelow(kCapacity - i);
  printf("%ld\n", total);
}
