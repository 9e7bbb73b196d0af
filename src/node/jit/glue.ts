/**
 * Writes Node-API addons as IR. Asking Node for each argument costs more than the call itself, so values travel through slots of
 * eight bytes in memory that both sides see: first the callee's address, which the result replaces, and then the arguments. Only typed
 * arrays are real arguments, one for each pointer. So one piece of glue serves every function with its signature.
 */
import { isWide, type Scalar, type Signature } from './signature.ts';

export interface GlueRequest {
  readonly signature: Signature;
  /** A function of the C library to call, in place of the address in the first slot. */
  readonly callee?: string;
}

const PRELUDE = `
@slots = internal global ptr null
@slots.name = private constant [6 x i8] c"slots\\00"
declare i32 @napi_get_named_property(ptr, ptr, ptr, ptr)
declare i32 @napi_get_typedarray_info(ptr, ptr, ptr, ptr, ptr, ptr, ptr)
declare i32 @napi_get_cb_info(ptr, ptr, ptr, ptr, ptr, ptr)
declare i32 @napi_create_function(ptr, ptr, i64, ptr, ptr, ptr)
declare i32 @napi_set_element(ptr, ptr, i32, ptr)`;

/** An addon that takes the typed array `exports.slots`, and sets `exports[i]` to the function for each request. */
export function glueText(requests: readonly GlueRequest[]): string {
  const registrations = requests.map(
    (_, i) => `
  call i32 @napi_create_function(ptr %env, ptr null, i64 0, ptr @glue${i}, ptr null, ptr %value)
  %function${i} = load ptr, ptr %value
  call i32 @napi_set_element(ptr %env, ptr %exports, i32 ${i}, ptr %function${i})`,
  );
  return `${PRELUDE}${requests.map(callbackText).join('')}
define ptr @napi_register_module_v1(ptr %env, ptr %exports) nounwind {
  %value = alloca ptr
  call i32 @napi_get_named_property(ptr %env, ptr %exports, ptr @slots.name, ptr %value)
  %array = load ptr, ptr %value
  ${storeAddress('%array', '@slots')}${registrations.join('')}
  ret ptr %exports
}`;
}

/** Leaves `place` as it is unless `value` is a typed array. */
function storeAddress(value: string, place: string): string {
  return `call i32 @napi_get_typedarray_info(ptr %env, ptr ${value}, ptr null, ptr null, ptr ${place}, ptr null, ptr null)`;
}

function callbackText({ signature, callee }: GlueRequest, index: number): string {
  const { result, parameters, convention } = signature;
  const pointers = parameters.flatMap(({ type }, i) => (type === 'ptr' ? [i] : []));
  const lines = ['%slots = load ptr, ptr @slots', ...parameters.map((_, i) => `%slot${i} = getelementptr i64, ptr %slots, i64 ${i + 1}`)];
  if (pointers.length > 0) {
    lines.unshift(`%values = alloca [${pointers.length} x ptr]`, '%count = alloca i64');
    lines.push(
      `store i64 ${pointers.length}, ptr %count`,
      'call i32 @napi_get_cb_info(ptr %env, ptr %info, ptr %count, ptr %values, ptr null, ptr null)',
    );
  }
  pointers.forEach((i, position) => {
    lines.push(`%at${i} = getelementptr ptr, ptr %values, i64 ${position}`, `%value${i} = load ptr, ptr %at${i}`);
    lines.push(storeAddress(`%value${i}`, `%slot${i}`));
  });
  lines.push(...parameters.flatMap((parameter, i) => loadArgument(parameter, `%argument${i}`, `%slot${i}`)));
  if (!callee) lines.push(...loadArgument({ type: 'double' }, '%address', '%slots'), ...AS_POINTER);
  const passed = parameters.map(({ type, extension = '' }, i) => `${type} ${extension} %argument${i}`);
  const call = `call cc ${convention} ${result.extension ?? ''} ${result.type} ${callee ? `@${callee}` : '%callee'}(${passed.join(', ')})`;
  lines.push(...(result.type === 'void' ? [call] : [`%result = ${call}`, ...storeResult(result)]), 'ret ptr null');
  const declaration = callee ? `\ndeclare ${result.type} @${callee}(${parameters.map(({ type }) => type).join(', ')})` : '';
  return `${declaration}\ndefine internal ptr @glue${index}(ptr %env, ptr %info) nounwind {\n  ${lines.join('\n  ')}\n}`;
}

const AS_POINTER = ['%bits = fptosi double %address to i64', '%callee = inttoptr i64 %bits to ptr'];

function loadArgument(scalar: Scalar, name: string, slot: string): string[] {
  const { type } = scalar;
  if (isWide(scalar) || type === 'double') return [`${name} = load ${type}, ptr ${slot}`];
  const load = `${name}.number = load double, ptr ${slot}`;
  if (type === 'float') return [load, `${name} = fptrunc double ${name}.number to float`];
  return [load, `${name}.wide = fptosi double ${name}.number to i64`, `${name} = trunc i64 ${name}.wide to ${type}`];
}

function storeResult(scalar: Scalar): string[] {
  const { type, extension } = scalar;
  if (isWide(scalar) || type === 'double') return [`store ${type} %result, ptr %slots`];
  const conversion = type === 'float' ? 'fpext' : extension === 'zeroext' ? 'uitofp' : 'sitofp';
  return [`%number = ${conversion} ${type} %result to double`, 'store double %number, ptr %slots'];
}
