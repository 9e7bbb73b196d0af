// Text for the compressors and parsers: numbers of uneven lengths that repeat at uneven distances.
#include <stdio.h>

static int fill_with_text(char *text, int size) {
  unsigned seed = 1;
  int at = 0;
  while (at < size - 32) {
    seed = seed * 1664525 + 1013904223;
    at += sprintf(text + at, "%x%s", (seed >> 8) % (1 + (seed >> 21)) * 2654435761u >> (seed & 15), seed & 0x70000 ? " " : ".\n");
  }
  return at;
}
