// The AArch64 target.

include "common/target.td"
include "common/forms.td"
include "common/selection.td"

include "description/features.td"
include "description/registers.td"
include "description/operands.td"
include "description/integer.td"
include "description/memory.td"
include "description/control.td"
include "description/float.td"
include "description/neon.td"
include "description/neon-arithmetic.td"
include "description/neon-memory.td"
include "description/system.td"
include "description/aliases.td"

include "patterns/common.td"
include "patterns/scalar.td"
include "patterns/vector.td"
include "patterns/intrinsics.td"
