#include "shared.h"

static Guard global{"global"};
int elsewhere(bool fail) { return count(fail) * 10; }
