// The x86 target, in 64-bit and 32-bit modes.

include "common/target.td"
include "common/selection.td"

include "description/features.td"
include "description/registers.td"
include "description/formats.td"
include "description/moves.td"
include "description/arithmetic.td"
include "description/control.td"
include "description/sse.td"
include "description/sse-integer.td"
include "description/avx.td"
include "description/x87.td"
include "description/system.td"
include "description/aliases.td"

include "patterns/common.td"
include "patterns/integer.td"
include "patterns/float.td"
include "patterns/vector.td"
