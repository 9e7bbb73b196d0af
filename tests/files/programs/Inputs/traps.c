#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

void fail(void), stop(void);

static sigjmp_buf back;
static void leave(int number) { siglongjmp(back, number); }

static const char *signalOf(void (*function)(void)) {
  switch (sigsetjmp(back, 1)) {
    case SIGILL: return "SIGILL";
    case SIGTRAP: return "SIGTRAP";
  }
  function();
  return "none";
}

int main(void) {
  signal(SIGILL, leave);
  signal(SIGTRAP, leave);
  printf("fail: %s\n", signalOf(fail));
  printf("stop: %s\n", signalOf(stop));
}
