declare x86_stdcallcc void @f(i32)
