target triple = "amdgcn-amd-amdhsa"
define internal i32 @across_rows(i32 %x) {
  %y = call i32 @llvm.amdgcn.permlanex16.i32(i32 undef, i32 %x, i32 0, i32 0, i1 false, i1 true)
  ret i32 %y
}
