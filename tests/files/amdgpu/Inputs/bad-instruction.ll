define void @f() {
  call void asm sideeffect "v_permlanex16_b32 v0, v0, s0, s0", ""()
  ret void
}
