#include <stdio.h>
#include <stdlib.h>

__thread int shared_counter = 100;
static __thread _Alignas(64) int own_counter;
int total = 5;
int hook(void) { return 1; }
int from_program(void);
static void leaving(void) { puts("library leaves"); }

int step(void) {
  if (total++ == 5) atexit(leaving);
  return ++shared_counter + ++own_counter + hook() + from_program();
}
