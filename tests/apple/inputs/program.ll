; Prints numbers that it reaches through each kind of symbol, section and relocation. other.ll has the rest.
$shared = comdat any

@order = internal global i64 0
@zeros = global [100 x i64] zeroinitializer
@weak_zero = weak global i64 0
@tentative = common global i64 0, align 16
@empty = global {} zeroinitializer
@kept = internal global i8 7, section "__DATA, __kept, regular, no_dead_strip"
@unused = private constant i8 9
@table = hidden constant [4 x i64] [i64 10, i64 11, i64 12, i64 13]
@third = alias i64, getelementptr (i64, ptr @table, i64 2)
@start = alias void (), ptr @first
@text = private unnamed_addr constant [4 x i8] c"abc\00"
@wide = private unnamed_addr constant [2 x i32] [i32 65, i32 0]
@"odd name@1" = constant ptr getelementptr (i8, ptr @text, i64 1)
@"\01unprefixed" = global i64 21
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @outside to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@span = global i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @first to i64))
@gap = global i64 sub (i64 ptrtoint (ptr @show to i64), i64 ptrtoint (ptr @first to i64))
@low = global i8 1
@high = global i8 2
@step = global i64 sub (i64 ptrtoint (ptr @high to i64), i64 ptrtoint (ptr @low to i64))
@counter = thread_local global i64 40
@thread_zeros = internal thread_local global [2 x i64] zeroinitializer
@outside = external global i64
@thread_outside = external thread_local global i64
@absent = extern_weak global i64
@"\01section$start$__DATA$__mod_init_func" = external hidden global [2 x ptr]
@llvm.used = appending global [1 x ptr] [ptr @unused], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @second, ptr null }, { i32, ptr, ptr } { i32 100, ptr @first, ptr null }]

declare void @llvm.va_start(ptr)

define internal void @first() {
  store i64 1, ptr @order
  ret void
}

define void @never() {
  unreachable
}

define internal void @second() section "__TEXT,__startup" {
  %old = load i64, ptr @order
  %new = mul i64 %old, 12
  store i64 %new, ptr @order
  ret void
}

; Linkers drop this copy, and must keep what follows it.
define i64 @shared(i64 %x) comdat {
  ret i64 %x
}

define private i64 @choose(i32 %x, ptr %to) prefix i64 77 {
  switch i32 %x, label %far [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e]
a:
  %va = call i64 @shared(i64 30)
  ret i64 %va
b:
  %vb = call i64 @choose(i32 0, ptr null)
  ret i64 %vb
c:
  ret i64 32
d:
  ret i64 33
e:
  %ve = call i64 @choose(i32 9, ptr blockaddress(@choose, %d))
  ret i64 %ve
far:
  indirectbr ptr %to, [label %c, label %d]
}

define internal cxx_fast_tlscc ptr @wrapper() {
  call void @first()
  ret ptr @counter
}

define internal i64 @sum(i8 signext %a, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %b = va_arg ptr %list, i32
  %c = va_arg ptr %list, float
  %d = va_arg ptr %list, i128
  %wa = sext i8 %a to i64
  %wb = sext i32 %b to i64
  %scaled = fmul float %c, 0x40091EB860000000
  %wc = fptosi float %scaled to i64
  %high = lshr i128 %d, 64
  %wd = trunc i128 %high to i64
  %ab = add i64 %wa, %wb
  %cd = add i64 %wc, %wd
  %all = add i64 %ab, %cd
  ret i64 %all
}

define internal void @show(ptr %print, ptr %at) {
  %value = load volatile i64, ptr %at
  tail call void %print(i64 %value)
  ret void
}

define void @main(ptr %print) {
  %init0 = load ptr, ptr @"\01section$start$__DATA$__mod_init_func"
  %init1 = load ptr, ptr getelementptr (ptr, ptr @"\01section$start$__DATA$__mod_init_func", i64 1)
  call void %init0()
  call void %init1()
  call void @show(ptr %print, ptr @order)
  store i64 2, ptr getelementptr (i64, ptr @zeros, i64 99)
  call void @show(ptr %print, ptr getelementptr (i64, ptr @zeros, i64 99))
  call void @show(ptr %print, ptr @weak_zero)
  call void @show(ptr %print, ptr @tentative)
  call void @show(ptr %print, ptr @third)
  call void @show(ptr %print, ptr @"\01unprefixed")
  call void @show(ptr %print, ptr getelementptr (i8, ptr @choose, i64 -8))

  %letter.at = load volatile ptr, ptr @"odd name@1"
  %letter = load i8, ptr %letter.at
  %code = zext i8 %letter to i64
  call void %print(i64 %code)
  %offset = load volatile i32, ptr @distance
  %outside = getelementptr i8, ptr @distance, i32 %offset
  call void @show(ptr %print, ptr %outside)
  %span = load volatile i64, ptr @span
  %second = getelementptr i8, ptr @first, i64 %span
  call void %second()
  call void @show(ptr %print, ptr @order)

  %counter = call cxx_fast_tlscc ptr @wrapper()
  call void @show(ptr %print, ptr %counter)
  store i64 41, ptr getelementptr (i64, ptr @thread_zeros, i64 1)
  call void @show(ptr %print, ptr @thread_zeros)
  call void @show(ptr %print, ptr getelementptr (i64, ptr @thread_zeros, i64 1))
  call void @show(ptr %print, ptr @thread_outside)

  %chosen1 = call i64 @choose(i32 1, ptr null)
  call void %print(i64 %chosen1)
  %chosen4 = call i64 @choose(i32 4, ptr null)
  call void %print(i64 %chosen4)
  %sum = call i64 (i8, ...) @sum(i8 signext -1, i32 -2, float 100.0, i128 u0x50000000000000009)
  call void %print(i64 %sum)
  call void %print(i64 ptrtoint (ptr @absent to i64))
  ret void
}
