// AMD's GPUs. The assembler knows several generations, and the compiler gfx942.

include "common/target.td"
include "common/selection.td"

include "description/features.td"
include "description/registers.td"
