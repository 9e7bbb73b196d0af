#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#pragma GCC target("sse2")
typedef double Pair __attribute__((vector_size(16)));
struct Triple { int words[3]; };

_Thread_local int general = 50000;
int threads(void), bounces(int);
int64_t add_atomically(int64_t *, int64_t), to_long(double);
uint64_t to_unsigned_long(long double);
bool replace_atomically(int64_t *, int64_t, int64_t, int);
void copy_atomically(int64_t *, int64_t *);
float from_long(int64_t);
double from_unsigned(uint32_t), from_unsigned_long(uint64_t), ignores_results(void), variadic(int, ...);
__attribute__((fastcall)) int pops(int, int, int64_t);
__attribute__((thiscall)) int method(int *, int);

__attribute__((stdcall)) int c_stdcall(int a, int64_t b) { return a + (b >> 32); }
struct Triple c_triple(int a) { return (struct Triple){{0, 0, a}}; }

int main(void) {
  _Alignas(8) int64_t cell = 0xffffffff, copy = 0;
  int field = 10;
  assert(threads() == 54320);
  assert(add_atomically(&cell, 1) == 0xffffffff && cell == 1LL << 32);
  assert(!replace_atomically(&cell, 0, 5, 8) && replace_atomically(&cell, 1LL << 32, 0x7ff0000000000001, 8));
  copy_atomically(&copy, &cell);
  assert(copy == 0x7ff0000000000001);
  assert(from_long((1LL << 60) + (1LL << 36) + 1) == 0x1.000002p60f);
  assert(from_unsigned(0xffffffff) == 4294967295.0 && from_unsigned_long(0x8000000000000401) == 0x1.0000000000001p63);
  assert(to_long(-5000000000.75) == -5000000000 && to_unsigned_long(18446744073709551615.0L) == UINT64_MAX);
  assert(ignores_results() == 1.5);
  assert(pops(1, 20, 300LL << 32) == 321 && method(&field, 3) == 7);
  assert(bounces(1000000) == 7);
  assert(variadic(0, 1LL << 32, (Pair){0, 0.5}, 0.25) == 4294967296.75);
}
