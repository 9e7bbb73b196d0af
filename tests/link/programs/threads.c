// Thread-local variables here and in library.c, and symbols that the two take from one another.
#include <pthread.h>
#include <stdio.h>

extern __thread int shared_counter;
extern int total;
__thread char small = 3;
__thread _Alignas(128) long large[3];
int step(void);
int hook(void) { return 1000; }
int from_program(void) { return 20000; }

static void *work(void *name) {
  int result = step();
  volatile size_t address = (size_t)large;
  printf("%s %d %d %d %ld %d\n", (char *)name, result, shared_counter, small++, large[2]++, (int)(address % 128));
  return 0;
}

int main(void) {
  pthread_t thread;
  work("main");
  work("main");
  pthread_create(&thread, 0, work, "other");
  pthread_join(thread, 0);
  printf("%d\n", total);
}
