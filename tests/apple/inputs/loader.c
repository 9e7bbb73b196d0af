// Runs a Mach-O executable without binding its imports, on Linux. Its entry point gets a function that prints a number.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { SEGMENT = 0x19, MAIN = 0x80000028, THREAD_DATA = 17, THREAD_VARIABLES = 19 };
struct segment { uint32_t command, bytes; char name[16]; uint64_t address, size, offset, stored; uint32_t protections[2], count, flags; };
struct section { char names[32]; uint64_t address, size; uint32_t unused[4]; uint8_t type, rest[15]; };

// A descriptor's function. There is one thread, and it uses the initial values in place. It destroys all that it may.
void find_variable(void);
__asm__(".text\nfind_variable: ldp x16, x17, [x0, #8]; add x0, x16, x17; cmp x16, x17; ret");

static void print(long value) { printf("%ld ", value); }

int main(int argc, char **argv) {
  static _Alignas(8) char file[1 << 20];
  if (fread(file, 1, sizeof file, fopen(argv[1], "rb")) == 0) return 2;
  uint64_t base = 0, entry = 0, thread_data = 0, *descriptors = 0, descriptor_words = 0;
  for (char *at = file + 32; at < file + 32 + ((uint32_t *)file)[5]; at += ((uint32_t *)at)[1]) {
    struct segment *segment = (struct segment *)at;
    if (segment->command == MAIN) entry = ((uint64_t *)at)[1];
    if (segment->command != SEGMENT || segment->address == 0) continue;
    if (!base) base = segment->address;
    char *start = (char *)segment->address;
    if (mmap(start, segment->size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != start) return 3;
    memcpy(start, file + segment->offset, segment->stored);
    __builtin___clear_cache(start, start + segment->stored);
    for (struct section *first = (struct section *)(segment + 1), *each = first; each < first + segment->count; each++) {
      if (each->type == THREAD_DATA) thread_data = each->address;
      if (each->type == THREAD_VARIABLES) descriptors = (uint64_t *)each->address, descriptor_words = each->size / 8;
    }
  }
  for (uint64_t i = 0; i < descriptor_words; i += 3) descriptors[i] = (uint64_t)find_variable, descriptors[i + 1] = thread_data;
  ((void (*)(void (*)(long)))(base + entry))(print);
}
