@outside = global i64 22
@thread_outside = thread_local global i64 42
@weak_zero = global i64 3

define weak_odr i64 @shared(i64 %x) {
  ret i64 %x
}
