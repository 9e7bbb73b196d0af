; Throws through cleanups, catches and filters, and prints the way that each exception takes.
$guarded = comdat any

@_ZTIi = external constant ptr
@_ZTIl = external constant ptr
@_ZTIc = external constant ptr
@format = private unnamed_addr constant [7 x i8] c"%s %d\0A\00"
@s.cleanup = private unnamed_addr constant [8 x i8] c"cleanup\00"
@s.filter = private unnamed_addr constant [7 x i8] c"filter\00"
@s.int = private unnamed_addr constant [4 x i8] c"int\00"
@s.other = private unnamed_addr constant [6 x i8] c"other\00"
@s.returned = private unnamed_addr constant [9 x i8] c"returned\00"

declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @llvm.eh.typeid.for(ptr)

; Throws %value as a %type, unless that is null.
define internal void @raise(ptr %type, i32 %value) {
  %quiet = icmp eq ptr %type, null
  br i1 %quiet, label %done, label %throw
throw:
  %object = call ptr @__cxa_allocate_exception(i64 8)
  store i32 %value, ptr %object
  call void @__cxa_throw(ptr %object, ptr %type, ptr null)
  unreachable
done:
  ret void
}

; Only the middle call has a cleanup.
define linkonce_odr void @guarded(ptr %before, ptr %within, ptr %after, i32 %value) comdat personality ptr @__gxx_personality_v0 {
  call void @raise(ptr %before, i32 %value)
  invoke void @raise(ptr %within, i32 %value) to label %next unwind label %cleanup
next:
  call void @raise(ptr %after, i32 %value)
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call i32 (ptr, ...) @printf(ptr @format, ptr @s.cleanup, i32 %value)
  resume { ptr, i32 } %exception
}

; Lets only int and long through.
define internal void @filtered(ptr %before, ptr %within, ptr %after, i32 %value) personality ptr @__gxx_personality_v0 {
  invoke void @guarded(ptr %before, ptr %within, ptr %after, i32 %value) to label %done unwind label %refused
refused:
  %exception = landingpad { ptr, i32 } filter [2 x ptr] [ptr @_ZTIl, ptr @_ZTIi]
  %pointer = extractvalue { ptr, i32 } %exception, 0
  %selector = extractvalue { ptr, i32 } %exception, 1
  %sign = ashr i32 %selector, 31
  call ptr @__cxa_begin_catch(ptr %pointer)
  call i32 (ptr, ...) @printf(ptr @format, ptr @s.filter, i32 %sign)
  call void @__cxa_end_catch()
  ret void
done:
  ret void
}

define internal void @attempt(ptr %before, ptr %within, ptr %after, i32 %value) personality ptr @__gxx_personality_v0 {
  %kept = mul i32 %value, 100
  invoke void @filtered(ptr %before, ptr %within, ptr %after, i32 %value) to label %done unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTIi catch ptr null
  %pointer = extractvalue { ptr, i32 } %exception, 0
  %selector = extractvalue { ptr, i32 } %exception, 1
  %int = call i32 @llvm.eh.typeid.for(ptr @_ZTIi)
  %isInt = icmp eq i32 %selector, %int
  %name = select i1 %isInt, ptr @s.int, ptr @s.other
  %object = call ptr @__cxa_begin_catch(ptr %pointer)
  %thrown = load i32, ptr %object
  %sum = add i32 %thrown, %kept
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, i32 %sum)
  call void @__cxa_end_catch()
  ret void
done:
  call i32 (ptr, ...) @printf(ptr @format, ptr @s.returned, i32 %kept)
  ret void
}

define i32 @main() {
  call void @attempt(ptr null, ptr null, ptr null, i32 1)
  call void @attempt(ptr @_ZTIi, ptr null, ptr null, i32 2)
  call void @attempt(ptr null, ptr @_ZTIi, ptr null, i32 3)
  call void @attempt(ptr null, ptr null, ptr @_ZTIl, i32 4)
  call void @attempt(ptr null, ptr @_ZTIc, ptr null, i32 5)
  ret i32 0
}
