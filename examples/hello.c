#include <stdio.h>

int main(void) {
  printf("Hello from %s\n", "Tinsel");
}
