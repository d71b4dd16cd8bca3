// Floating-point arithmetic: the Mandelbrot set. The same as mandelbrot.fs.

#include <stdio.h>

static long Iterations(double a, double b) {
  double x = 0;
  double y = 0;
  for (long i = 0; i < 200; ++i) {
    if (4 < x * x + y * y) return i;
    const double next_x = x * x - y * y + a;
    y = 2 * x * y + b;
    x = next_x;
  }
  return 200;
}

static void Picture(long size, double left, double top, double step) {
  long total = 0;
  for (long j = 0; j < size; ++j) {
    for (long i = 0; i < size; ++i) {
      total += Iterations((double)i * step + left, (double)j * step + top);
    }
  }
  printf("%ld\n", total);
}

int main(void) { Picture(800, -2, -1.2, 0.003); }
