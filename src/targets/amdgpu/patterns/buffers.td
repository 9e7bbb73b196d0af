// The forms of buffer and wave-sync instructions that the compiler writes. translate/buffers.ts finds them by name.

// A raw buffer takes an offset, and a structured one an index before that.
class BufferForm<Access access, bit isIndexed, dag results, dag data>
    : GpuInstruction<"BUFFER_" # access.Name, "Mubuf", "Vmem", access.Opcodes, results,
                     !con(data, (ins Data<"Vgpr", !add(1, isIndexed)>.Operand:$vaddr, Sgpr_b128:$srsrc, SCSrc_b32:$soffset, Mods:$mods)),
                     "idxen offen offset cache">,
      SideEffects, Effects<[], [EXEC]> {
  let Fixed = (ops 1:$offen, !if(isIndexed, 1, 0):$idxen);
  let isCodeGenOnly = true;
}

foreach isIndexed = [false, true] in {
  defvar suffix = !if(isIndexed, "_BOTHEN", "_OFFEN");
  foreach access = !filter(each, Accesses, !eq(!find(each.Name, "D16"), -1)) # FormatAccesses in {
    defvar data = Data<"Vgpr", access.Dwords>.Operand;
    if access.IsLoad then
      def BUFFER_ # access.Name # suffix : BufferForm<access, isIndexed, (outs data:$vdata), (ins)>, Loads;
    else
      def BUFFER_ # access.Name # suffix : BufferForm<access, isIndexed, (outs), (ins data:$vdata)>, Stores;
  }
  foreach atomic = IntegerAtomics # DoubleAtomics # [AddF32, AddV2F16] in {
    defvar data = Data<"Vgpr", atomic.DataDwords>.Operand;
    let Units = "Vmem Atomic", Constraints = "$old = $vdata" in
      def BUFFER_ # atomic.Name # suffix : BufferForm<atomic, isIndexed, (outs data:$vdata), (ins data:$old)>, Loads, Stores, Obeys<"Returns">;
  }
}

// The value must be in an even register, so it travels as the low half of a pair.
def EvenVgpr : Registers<"VReg_64", "Vgpr", "b32", 1>;

foreach n = 0...5 in {
  defvar written = Named<"DS_GWS_" # ["SEMA_RELEASE_ALL", "INIT", "SEMA_V", "SEMA_BR", "SEMA_P", "BARRIER"][n]>.I;
  let Mnemonic = !cast<GpuInstruction>(written).Mnemonic, Fixed = (ops 1:$gds), isCodeGenOnly = true in
    def written # _M0 : DS<!cast<GpuInstruction>(written).Opcodes, (outs), !if(!and(n, 1), (ins EvenVgpr:$src0), (ins))>,
                        SideEffects, Loads, Stores, Effects<[], [M0, EXEC]>;
}
