// Unwinds through each shape of frame, and checks that saved registers come back.
#include <cstdio>
#include <cstdlib>
#include <exception>

#define NOINLINE __attribute__((noinline))

struct Noisy {
  int id;
  ~Noisy() { printf("cleanup %d\n", id); }
};

volatile double seed = 1.5;
volatile int size = 40;

NOINLINE void raise(int kind, volatile char *bytes) {
  bytes[0] = 1;
  if (kind == 0) throw 7;
  if (kind == 1) throw 2.5;
}

NOINLINE double large(int kind) {
  char bytes[70000];
  double a = seed, b = seed * 2, c = seed * 3;
  raise(kind, bytes);
  return a * seed + b / c;
}

NOINLINE int variadic(int kind, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, kind);
  return large(kind) + __builtin_va_arg(list, int);
}

NOINLINE double varying(int kind) {
  Noisy noisy{kind};
  alignas(64) char aligned[300];
  char bytes[size];
  double kept = seed * 5;
  raise(2, aligned);
  raise(2, bytes);
  return variadic(kind, 3) + kept;
}

template <int N> NOINLINE double filtered(int kind) throw(char, int) { return varying(kind) + N; }

int main() {
  std::set_unexpected([] { puts("unexpected"), throw 9; });
  for (int kind = 0; kind < 3; kind++) {
    double kept = seed + kind, other = seed * kind;
    try {
      printf("returned %g\n", filtered<1>(kind));
    } catch (int value) {
      printf("int %d, kept %g %g\n", value, kept, other);
    }
  }
}
