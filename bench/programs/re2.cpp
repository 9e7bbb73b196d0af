// RE2, compiling expressions and finding their matches, with and without captures.
#include <cstdlib>
#include <string>
#include "re2/re2.h"
#include "text.h"

static char text[1 << 18];

int main(int argc, char **argv) {
  const int length = fill_with_text(text, sizeof text);
  for (int round = atoi(argv[1]); round > 0; round--)
    for (const char *pattern : {"([a-f]{3,})\\d", "(\\w+)\\.\\n", "(?i)(AB|CD|EF)+[^ ]*0", "\\b(\\pL\\pN){2}", "(?m)^(\\S+) .* 0 "}) {
      const RE2 expression(pattern);
      re2::StringPiece rest(text, length);
      std::string capture;
      unsigned hash = 0;
      while (RE2::FindAndConsume(&rest, expression, &capture)) hash = hash * 31 + capture.size() + capture[0];
      printf("%d %08x\n", expression.ProgramSize(), hash);
    }
  return 0;
}
