#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
volatile long double values[] = {0, -0.0L, 1, -2.5L, 1e18L + 1, 0.1L, 1e4000L, NAN};
struct __attribute__((packed)) Packed { long double value; } packed[2];

APART long double expression(long double a, long double b, long double c) { return (a - b) / (c * c + 3) - fabsl(-a); }
APART long double deep(long double a, long double b) {
  return a - (b * 2 - (a * 3 - (b * 4 - (a * 5 - (b * 6 - (a * 7 - (b * 8 - (a * 9 - (b * 10 - a / 11)))))))));
}
APART long double chosen(long double a, long double b) { return a < b ? a : b + 1; }
APART int compared(long double a, long double b) {
  return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | (a > b) << 4 | !(a >= b) << 5;
}
APART long double complex pair(long double a, long double b) { return __builtin_complex(a, b); }
APART long double mixed(float f, double d, int i, long l, unsigned long u, short s) { return (long double)f + d - i + l - u + s; }
APART long double sum(const long double *from, int count) {
  long double total = 0;
  for (int i = 0; i < count; i++) total += from[i] * i;
  return total;
}
APART long double counted(void) {
  static volatile int calls;
  return ++calls;
}

static void show(long double value) { isnan(value) ? printf("nan ") : printf("%La ", value); }

int main(void) {
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) {
      long double a = values[i], b = values[j];
      show(expression(a, b, values[3]));
      show(deep(a, b));
      show(chosen(a, b));
      show(creall(pair(a, b)));
      show(cimagl(pair(a, b)));
      // Results that nothing uses must still leave the stack.
      counted();
      packed[j & 1].value = a * b;
      show(packed[j & 1].value);
      printf("%d\n", compared(a, b));
    }
  for (int i = 0; i < 6; i++) {
    long double a = values[i];
    printf("%ld %lu %d %a %a ", (long)a, (unsigned long)fabsl(a * 17), (int)(a / 1e10L - 7.9L), (float)a, (double)a);
    show(sqrtl(fabsl(a)));
    show(mixed(a, a, i - 3, -1L << 10 * i, -1UL >> i, -i));
    show(rintl(a));
  }
  long double some[] = {values[2], values[3], values[5], values[4]};
  show(sum(some, 4));
  show(counted());
}
