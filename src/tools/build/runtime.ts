/** What a C compiler's start files would supply. Each part is IR, and is compiled only if a program uses it. */
import type { ElfFile } from '../../object/elf/reader.ts';
import type { Archive } from '../../object/link/libraries.ts';

/** `_start` calls it with the initial stack, which holds the count of arguments and then their addresses. */
export const START = '__tinsel_start';

/** glibc before 2.34 runs an executable's constructors only through the function that it is given, and later ones still honour that. */
const START_PART = `
@__init_array_start = external hidden global ptr
@__init_array_end = external hidden global ptr
declare i32 @main(i32, ptr, ptr)
declare i32 @__libc_start_main(ptr, i32, ptr, ptr, ptr, ptr, ptr)

define internal void @__tinsel_construct(i32 %count, ptr %arguments, ptr %environment) uwtable {
entry:
  br label %test
test:
  %at = phi ptr [ @__init_array_start, %entry ], [ %next, %call ]
  %done = icmp eq ptr %at, @__init_array_end
  br i1 %done, label %exit, label %call
call:
  %constructor = load ptr, ptr %at
  call void %constructor(i32 %count, ptr %arguments, ptr %environment)
  %next = getelementptr ptr, ptr %at, i64 1
  br label %test
exit:
  ret void
}

define hidden void @${START}(ptr %stack, ptr %finaliser) nounwind {
  %count = load i32, ptr %stack
  %arguments = getelementptr ptr, ptr %stack, i64 1
  call i32 @__libc_start_main(ptr @main, i32 %count, ptr %arguments, ptr @__tinsel_construct, ptr null, ptr %finaliser, ptr %stack)
  unreachable
}`;

/** When a library is unloaded, what it has registered runs after its own destructors, and before those that have a priority. */
const HANDLE_PART = `
@__dso_handle = hidden constant ptr @__dso_handle
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65534, ptr @__tinsel_finalise, ptr null }]
declare void @__cxa_finalize(ptr)

define internal void @__tinsel_finalise() uwtable {
  call void @__cxa_finalize(ptr @__dso_handle)
  ret void
}`;

/** A function that hands its arguments, and the module's handle, to the C library. */
function registration(name: string, count: number, callee: string, extra = ''): [string, string] {
  const parameters = Array.from({ length: count }, (_, index) => `ptr %p${index}`).join(', ');
  const text = `
@__dso_handle = external hidden constant ptr
declare i32 @${callee}(${'ptr, '.repeat(count + (extra ? 1 : 0))}ptr)

define hidden i32 @${name}(${parameters}) nounwind {
  %status = tail call i32 @${callee}(${parameters}, ${extra}ptr @__dso_handle)
  ret i32 %status
}`;
  return [name, text];
}

export function runtimeLibrary(compile: (text: string) => ElfFile): Archive {
  const parts = new Map([
    [START, START_PART],
    ['__dso_handle', HANDLE_PART],
    registration('atexit', 1, '__cxa_atexit', 'ptr null, '),
    registration('at_quick_exit', 1, '__cxa_at_quick_exit'),
    registration('pthread_atfork', 3, '__register_atfork'),
  ]);
  const compiled = new Map<string, ElfFile>();
  return {
    memberDefining(name) {
      const text = parts.get(name);
      if (text !== undefined && !compiled.has(name)) compiled.set(name, compile(text));
      return compiled.get(name);
    },
  };
}
