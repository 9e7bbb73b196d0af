define void @f() {
  %v = call <4 x i32> asm sideeffect "", "={v[1:4]}"()
  ret void
}
