// AMD's GPUs. The assembler knows several generations, and the compiler gfx942.

include "common/target.td"
include "common/selection.td"

include "description/features.td"
include "description/registers.td"
include "description/operands.td"
include "description/layouts.td"
include "description/formats.td"
include "description/scalar.td"
include "description/vector-formats.td"
include "description/vector.td"
include "description/packed.td"
include "description/memory.td"
include "description/lds.td"
include "description/graphics.td"

include "patterns/pseudos.td"
include "patterns/arithmetic.td"
include "patterns/intrinsics.td"
include "patterns/buffers.td"
