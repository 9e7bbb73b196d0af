; Where do these arguments travel? Compare the targets:
; Apple packs small values on the stack,
; and ARM fills gaps in its registers.

define i8 @small(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i8 signext %i, i16 zeroext %j, i32 %k) nounwind {
  ret i8 %i
}

define { double, double } @mixed(float %a, double %b, float %c, ptr byval([5 x i32]) %d, <4 x i32> %e) nounwind {
  %pair = insertvalue { double, double } zeroinitializer, double %b, 1
  ret { double, double } %pair
}
