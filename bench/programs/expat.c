// Expat, parsing a generated document with namespaces, attributes and entities.
#include <stdlib.h>
#include <string.h>
#include "expat.h"
#include "text.h"

static char words[1 << 18], document[1 << 22];
static unsigned hash;

static void on_start(void *unused, const char *name, const char **attributes) {
  for (hash += strlen(name); *attributes; attributes++) hash = hash * 31 + **attributes;
}

static void on_text(void *unused, const char *text, int length) { hash = hash * 31 + length + text[0]; }

int main(int argc, char **argv) {
  fill_with_text(words, sizeof words);
  int size = sprintf(document, "<!DOCTYPE all [<!ENTITY who 'somebody'>]><all xmlns:n='urn:n'>");
  for (char *line = strtok(words, "\n"); line; line = strtok(0, "\n"))
    size += sprintf(document + size, "<n:p id='%d' n:head=\"%.9s\">%s<b>&who; &amp; \xc3\xa9</b><!-- x --></n:p>\n", size, line, line);
  size += sprintf(document + size, "</all>");
  for (int round = atoi(argv[1]); round > 0; round--) {
    XML_Parser parser = XML_ParserCreateNS(0, ' ');
    XML_SetStartElementHandler(parser, on_start);
    XML_SetCharacterDataHandler(parser, on_text);
    if (XML_Parse(parser, document, size, 1) != XML_STATUS_OK) return 1;
    XML_ParserFree(parser);
  }
  printf("%08x\n", hash);
  return 0;
}
