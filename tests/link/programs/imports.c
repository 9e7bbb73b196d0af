// Variables, functions and helpers from the system's libraries.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;
int (*const table[])(const char *) = {puts};
volatile __int128 wide = (__int128)1 << 100;
volatile long double precise = 2;

int main(int argc, char **argv) {
  // The oldest version of realpath refuses a null buffer.
  fprintf(stdout, "%s\n", realpath("/.", NULL));
  setenv("LINKED", "yes", 1);
  for (char **at = environ; *at; at++) if (!strncmp(*at, "LINKED", 6)) table[argc - 1](*at);
  int (*volatile same)(const char *) = puts;
  printf("%d %.3f %ld %.3Lf\n", same == table[argc - 1], cos(argc), (long)(wide / (wide / 7)), precise / 3);
}
