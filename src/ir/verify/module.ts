/** Checks a module's globals once a reader has all of them, and works out what follows from them. */
import { Attr } from '../attributes.ts';
import { ConstantKind } from '../constants.ts';
import { type Global, type GlobalAlias, GlobalKind, type GlobalVariable, type IrFunction, Linkage, Visibility } from '../globals.ts';
import { Limit } from '../limits.ts';
import type { Module } from '../module.ts';
import { HALF, TypeKind, VOID } from '../types.ts';
import { type Constant, NO_CONSTANT } from '../values.ts';
import { verifyAttributes } from './calls.ts';
import type { TypeRules } from './type-rules.ts';

export function verifyModule(module: Module, rules: TypeRules): void {
  for (const global of module.globals) {
    verifyLinkage(module, global);
    if (global.kind === GlobalKind.Function) verifyFunction(module, rules, global);
    else if (global.kind === GlobalKind.Variable) verifyVariable(module, rules, global);
    else if (global.kind === GlobalKind.Alias) verifyAlias(module, rules, global);
    else if (!module.types.isPointer(module.constants.type(global.resolver))) throw module.error(global.offset, 'a resolver is a function');
  }
  readFlags(module);
}

function verifyLinkage(module: Module, global: Global): void {
  const { linkage, offset } = global;
  if (global.isDeclaration) {
    if (linkage !== Linkage.External && linkage !== Linkage.ExternWeak)
      throw module.error(offset, 'a declaration is external or extern_weak');
  } else if (linkage === Linkage.ExternWeak) throw module.error(offset, 'a definition cannot be extern_weak');
  if (global.kind !== GlobalKind.Variable && (linkage === Linkage.Common || linkage === Linkage.Appending)) {
    throw module.error(offset, 'only a variable can be common or appending');
  }
  if (global.isLocal && global.visibility !== Visibility.Default) throw module.error(offset, 'a local symbol has default visibility');
  if (global.name.includes('\0')) throw module.error(offset, 'a name cannot hold a zero byte');
  if (global.isLocal || (global.visibility !== Visibility.Default && linkage !== Linkage.ExternWeak)) global.dsoLocal = true;
}

export function verifyFunction(module: Module, rules: TypeRules, fn: IrFunction): void {
  const { types } = module;
  const at = fn.offset;
  if (fn.intrinsic !== '' && !fn.isDeclaration) throw module.error(at, 'an intrinsic cannot be defined');
  const result = types.returnType(fn.valueType);
  const parameters = types.parameters(fn.valueType);
  for (let i = -1; i < parameters.length; i++) {
    const type = i < 0 ? result : parameters[i];
    const attributes = i < 0 ? fn.returnAttributes : fn.parameterAttributes[i];
    if (attributes.id !== 0) verifyAttributes(module, rules, attributes, type, at);
    if (i > 1 && attributes.has(Attr.StructRet)) throw module.error(at, 'only the first or second parameter can be sret');
    if (type === VOID || fn.intrinsic !== '') continue;
    if (type < HALF) throw rules.error(at, 'only an intrinsic takes or returns %', type);
    if (!fn.isDeclaration) rules.value(type, at);
  }
  if (fn.personality !== NO_CONSTANT && !types.isPointer(module.constants.type(fn.personality))) {
    throw module.error(at, 'a personality is a function');
  }
  for (const data of [fn.prefixData, fn.prologueData]) if (data !== NO_CONSTANT) rules.object(module.constants.type(data), at);
}

function verifyVariable(module: Module, rules: TypeRules, variable: GlobalVariable): void {
  const { types, constants } = module;
  const { valueType, initializer, offset } = variable;
  if (valueType < HALF || types.kind(valueType) === TypeKind.Function) throw rules.error(offset, 'a variable cannot hold %', valueType);
  if (variable.isDeclaration) return;
  rules.object(valueType, offset);
  rules.expect(constants.type(initializer), valueType, offset);
  if (variable.linkage === Linkage.Common && (!constants.isZero(initializer) || variable.isConstant || variable.comdat)) {
    throw module.error(offset, 'a common variable is zero, is not constant and has no comdat');
  }
  if (variable.linkage === Linkage.Appending && types.kind(valueType) !== TypeKind.Array) {
    throw module.error(offset, 'an appending variable is an array');
  }
  if (variable.name !== 'llvm.global_ctors' && variable.name !== 'llvm.global_dtors') return;
  const [priority, ...pointers] = types.kind(valueType) === TypeKind.Array ? types.fields(types.element(valueType)) : [];
  if (pointers.length !== 2 || !types.isInteger(priority) || !pointers.every((type) => types.isPointer(type))) {
    throw module.error(offset, `'@${variable.name}' is an array of { i32, ptr, ptr }`);
  }
}

function verifyAlias(module: Module, rules: TypeRules, alias: GlobalAlias): void {
  const constants = module.constants;
  rules.expect(constants.type(alias.aliasee), constants.type(alias.address), alias.offset);
  const pending: Constant[] = [alias.aliasee];
  for (let steps = 0; steps < pending.length; steps++) {
    if (steps > Limit.Nesting) throw module.error(alias.offset, `this alias leads to itself, or through more than ${Limit.Nesting} steps`);
    const constant = pending[steps];
    if (constants.kind(constant) === ConstantKind.Expression)
      pending.push(...constants.expression(constant).operands.slice(0, Limit.Nesting));
    else if (constants.kind(constant) === ConstantKind.Global) {
      const target = constants.global(constant);
      if (target.isDeclaration) throw module.error(alias.offset, 'an alias must lead to a definition');
      if (target.kind === GlobalKind.Alias) pending.push(target.aliasee);
    } else if (steps === 0) throw module.error(alias.offset, 'an alias must lead to a definition');
  }
}

function readFlags(module: Module): void {
  const metadata = module.metadata;
  for (const id of metadata.named.get('llvm.module.flags') ?? []) {
    const [, name, operand] = metadata.node(id).operands;
    const value = typeof operand === 'string' ? operand : metadata.integer(operand);
    if (typeof name === 'string' && value !== undefined) module.flags.set(name, value);
  }
}
