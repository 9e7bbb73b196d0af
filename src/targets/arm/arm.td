// The 32-bit Arm target: ARMv7-A in the A32 instruction set, with VFP.

include "common/target.td"
include "common/forms.td"
include "common/selection.td"

include "description/features.td"
include "description/registers.td"
include "description/formats.td"
include "description/integer.td"
include "description/memory.td"
include "description/control.td"
include "description/float.td"
include "description/media.td"
include "description/system.td"

include "patterns.td"
