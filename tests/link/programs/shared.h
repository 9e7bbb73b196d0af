#include <cstdio>
#include <stdexcept>

struct Guard {
  const char *name;
  ~Guard() { std::printf("%s ends\n", name); }
};

__attribute__((noinline)) inline int count(bool fail) {
  static int calls;
  Guard guard{"count"};
  if (fail) throw std::runtime_error("thrown");
  return ++calls;
}
