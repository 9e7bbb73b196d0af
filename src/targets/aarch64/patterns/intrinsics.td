// The intrinsics for hints, barriers and checksums.

def tuimm4 : TImmLeaf<i32, [{ return Imm >= 0 && Imm < 16; }]>;
def tuimm7 : TImmLeaf<i32, [{ return Imm >= 0 && Imm < 128; }]>;

foreach name = ["hint", "dmb", "dsb", "isb"] in {
  def int_aarch64_#name : Intrinsic<[], [llvm_i32_ty], [ImmArg<ArgIndex<0>>]>;
  defvar option = !if(!eq(name, "hint"), tuimm7, tuimm4);
  def : Pat<(!cast<Intrinsic>("int_aarch64_"#name) option:$option), (!cast<Instruction>(!toupper(name)) $option)>;
}

foreach polynomial = ["crc32", "crc32c"] in foreach size = crcSizes in {
  defvar name = !strconcat(polynomial, size);
  def int_aarch64_#name : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, !if(!eq(size, "x"), llvm_i64_ty, llvm_i32_ty)], [IntrNoMem]>;
  def : Pat<(!cast<Intrinsic>("int_aarch64_"#name) $sum, $data), (!cast<Instruction>(!toupper(name)) $sum, $data)>, Requires<[HasCRC]>;
}
