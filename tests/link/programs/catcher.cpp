// An exception that passes through a function which both files define.
#include "shared.h"

int elsewhere(bool fail);

int main() {
  int first = count(false);
  std::printf("%d %d\n", first, elsewhere(false));
  try {
    elsewhere(true);
  } catch (const std::exception &error) {
    std::puts(error.what());
  }
}
