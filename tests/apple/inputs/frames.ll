; One function for each way of describing a frame.
declare void @callee(ptr)
declare tailcc void @many([12 x i64])
declare i32 @rust_eh_personality(...)
declare i32 @__gxx_personality_v0(...)

define void @leaf() {
  ret void
}

define void @leaf_with_locals() {
  %local = alloca [32 x i8]
  store volatile i8 0, ptr %local
  call void asm sideeffect "", "~{x22},~{d9}"()
  ret void
}

define void @framed() {
  call void @callee(ptr null)
  call void asm sideeffect "", "~{x19},~{x28},~{d14}"()
  ret void
}

define void @realigned(i64 %size) {
  %fixed = alloca i8, align 64
  %moving = alloca i8, i64 %size
  call void @callee(ptr %fixed)
  call void @callee(ptr %moving)
  ret void
}

define void @catches() personality ptr @__gxx_personality_v0 {
  invoke void @callee(ptr null) to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

define void @foreign() personality ptr @rust_eh_personality {
  invoke void @callee(ptr null) to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

define void @huge_leaf() {
  %local = alloca [70000 x i8]
  store volatile i8 0, ptr %local
  ret void
}

define tailcc void @grows() {
  call void @callee(ptr null)
  musttail call tailcc void @many([12 x i64] zeroinitializer)
  ret void
}

define preserve_mostcc void @saves_more() {
  call void @callee(ptr null)
  ret void
}
