// Zopfli's search for the shortest deflate stream.
#include <stdlib.h>
#include "text.h"
#include "zopfli.h"

static char plain[1 << 16];

int main(int argc, char **argv) {
  int length = fill_with_text(plain, sizeof plain);
  for (int round = atoi(argv[1]); round > 0; round--) {
    ZopfliOptions options;
    unsigned char *packed = 0;
    size_t size = 0;
    unsigned hash = 0;
    ZopfliInitOptions(&options);
    ZopfliCompress(&options, ZOPFLI_FORMAT_ZLIB, (unsigned char *)plain + round, length - round, &packed, &size);
    for (size_t i = 0; i < size; i++) hash = hash * 31 + packed[i];
    printf("%zu %08x\n", size, hash);
    free(packed);
  }
  return 0;
}
