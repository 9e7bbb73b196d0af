// Zstandard at five levels, each with another match finder, there and back.
#include <stdlib.h>
#include <string.h>
#include "text.h"
#include "zstd.h"

enum { SIZE = 1 << 19 };
static char plain[SIZE], packed[SIZE * 2], unpacked[SIZE];

int main(int argc, char **argv) {
  static const int levels[] = {1, 3, 6, 11, 16};
  fill_with_text(plain, SIZE);
  for (int round = atoi(argv[1]); round > 0; round--)
    for (int i = 0; i < 5; i++) {
      size_t size = ZSTD_compress(packed, sizeof packed, plain, SIZE, levels[i]);
      for (int again = 0; again < 8; again++)
        if (ZSTD_decompress(unpacked, SIZE, packed, size) != SIZE || memcmp(plain, unpacked, SIZE)) return 1;
      printf("%d %zu\n", levels[i], size);
    }
  return 0;
}
