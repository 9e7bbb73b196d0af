// The order of constructors, destructors and exit handlers; the arguments; and the symbols that the linker defines.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void plain(int argc) { printf("constructor with %d arguments\n", argc); }
__attribute__((constructor(1000))) static void second(void) { puts("priority 1000"); }
__attribute__((constructor(200))) static void first(void) { puts("priority 200"); }
__attribute__((destructor(200))) static void last(void) { puts("destructor 200"); }
__attribute__((destructor)) static void leaving(void) { puts("destructor"); }
static void handler(void) { puts("atexit"); }

__attribute__((section("table"), used)) static const int one = 1;
__attribute__((section("table"), used)) static const int two = 20;
extern const int __start_table[], __stop_table[];
extern const char __ehdr_start[], _etext[], _end[];
extern void absent(void) __attribute__((weak));
_Alignas(1 << 17) char aligned[8] = "aligned";
char zeros[1 << 20];

static int chosen(void) { return 42; }
static void *choose(void) { return chosen; }
int indirect(void) __attribute__((ifunc("choose")));
int (*volatile pointer)(void) = indirect;

int main(int argc, char **argv) {
  int sum = 0;
  for (const int *at = __start_table; at < __stop_table; at++) sum += *at;
  if (absent) absent();
  printf("%s %d %.3s %s %d\n", argv[argc - 1], sum, __ehdr_start + 1, aligned, zeros[argc << 18]);
  printf("%d %d\n", (size_t)main < (size_t)_etext, (size_t)zeros + sizeof zeros <= (size_t)_end);
  printf("%d %d %d\n", indirect(), pointer(), pointer == indirect);
  return atexit(handler) + at_quick_exit(handler) + pthread_atfork(0, 0, 0);
}
