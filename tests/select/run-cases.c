// Runs each case on its records from standard input, and writes the records back.
#include <stdio.h>

extern void (*const cases[])(void *);

int main(void) {
  static _Alignas(32) char records[ITEMS][RECORD];
  for (int n = 0; fread(records, sizeof records, 1, stdin); n++) {
    for (int item = 0; item < ITEMS; item++) cases[n](records[item]);
    fwrite(records, sizeof records, 1, stdout);
  }
}
