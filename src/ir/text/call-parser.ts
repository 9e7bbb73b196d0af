/** Parses `call`, `invoke` and `callbr`. */
import { IntList } from '../../support/arrays.ts';
import { Attr, AttributeSet } from '../attributes.ts';
import { GlobalKind, IrFunction } from '../globals.ts';
import { intrinsicOf, isAnnotation } from '../intrinsics.ts';
import { type InstFlag, Opcode } from '../opcodes.ts';
import { METADATA, NO_TYPE, type Type, TypeKind } from '../types.ts';
import { type Constant, NO_CONSTANT } from '../values.ts';
import { parseFlags } from './constant-parser.ts';
import type { Lexer } from './lexer.ts';
import type { OperandParser } from './operand-parser.ts';
import type { Parsers } from './parsers.ts';
import { Token } from './tokens.ts';

export class CallParser {
  private readonly lexer: Lexer;
  private readonly argumentTypes = new IntList<Type>();

  constructor(
    private readonly parsers: Parsers,
    private readonly operands: OperandParser,
  ) {
    this.lexer = parsers.lexer;
  }

  /** From just after the opcode. */
  parse(opcode: Opcode, tail: InstFlag): void {
    const { lexer, parsers, operands } = this;
    const { module, attributes } = parsers;
    const body = operands.body;
    const flags = tail | parseFlags(lexer);
    const convention = attributes.parseCallingConvention();
    const returnAttributes = attributes.parse();
    const addressSpace = parsers.types.parseAddressSpace(module.layout.programAddressSpace);
    const written = parsers.types.parse();

    // The callee is the last operand, so a local one waits. So does an undeclared intrinsic, whose signature is not yet known.
    const { token: calleeToken, value: calleeKey, start: calleeOffset } = lexer;
    let callee = NO_CONSTANT;
    let fn: IrFunction | undefined;
    if (calleeToken === Token.Global) {
      callee = parsers.constants.knownAddress(calleeKey);
      const global = callee === NO_CONSTANT ? undefined : module.constants.global(callee);
      if (global?.kind === GlobalKind.Function) fn = global;
      lexer.next();
    } else if (!lexer.accept(Token.Local)) callee = this.parseConstantCallee(addressSpace);
    const intrinsic =
      fn !== undefined
        ? fn.intrinsic
        : callee === NO_CONSTANT && calleeToken === Token.Global
          ? this.undeclared(calleeKey, calleeOffset)
          : '';
    if (opcode === Opcode.Call && isAnnotation(intrinsic)) {
      lexer.skipGroup();
      attributes.parseWithGroups();
      operands.parseTrailer();
      return;
    }

    const attributesPosition = body.immediateTotal;
    body.addImmediate(0);
    body.addImmediate(returnAttributes.id);
    this.parseArguments();
    body.patchImmediate(attributesPosition, attributes.parseWithGroups().id);
    if (lexer.token === Token.LeftBracket) this.skipBundles(intrinsic);
    const signature = module.types.kind(written) === TypeKind.Function ? written : this.signatureOf(written, fn?.valueType ?? NO_TYPE);
    if (calleeToken === Token.Local)
      body.addOperand(operands.locals.use(body, module.types.pointer(addressSpace), calleeKey, calleeOffset));
    else body.addOperand(callee !== NO_CONSTANT ? callee : this.declareIntrinsic(calleeKey, signature, calleeOffset));
    if (opcode !== Opcode.Call) this.parseSuccessors(opcode);
    operands.finish(opcode, module.types.returnType(signature), flags, convention, signature);
  }

  private parseArguments(): void {
    const { lexer, parsers, operands, argumentTypes } = this;
    argumentTypes.clear();
    lexer.expect(Token.LeftParen);
    while (lexer.token !== Token.RightParen || argumentTypes.length > 0) {
      // A musttail call passes on its caller's variable arguments.
      if (lexer.token === Token.Word && lexer.acceptWord('...')) break;
      const type = parsers.types.parse();
      argumentTypes.push(type);
      operands.body.addImmediate(parsers.attributes.parse().id);
      if (type === METADATA) operands.body.addOperand(this.parseMetadataArgument());
      else operands.parse(type);
      if (!lexer.accept(Token.Comma)) break;
    }
    lexer.expect(Token.RightParen);
  }

  private parseMetadataArgument(): Constant {
    const { lexer, parsers } = this;
    const operand = parsers.metadata.parseOperand();
    const resume = lexer.start;
    const argument = parsers.module.metadata.argument(operand);
    lexer.seek(resume);
    return argument;
  }

  /** The signature that the arguments imply. It is mostly `likely`, which spares a look-up. */
  private signatureOf(result: Type, likely: Type): Type {
    const { argumentTypes } = this;
    const types = this.parsers.module.types;
    if (
      likely !== NO_TYPE &&
      types.returnType(likely) === result &&
      types.count(likely) === argumentTypes.length &&
      !types.isVariadic(likely)
    ) {
      const parameters = types.parameters(likely);
      let same = 0;
      while (same < parameters.length && parameters[same] === argumentTypes.get(same)) same++;
      if (same === parameters.length) return likely;
    }
    const parameters: Type[] = [];
    for (let i = 0; i < argumentTypes.length; i++) parameters.push(argumentTypes.get(i));
    return this.parsers.rules.functionType(result, parameters, false, this.operands.offset);
  }

  private parseConstantCallee(addressSpace: number): Constant {
    const { lexer, parsers } = this;
    if (!lexer.acceptWord('asm')) return parsers.constants.parse(parsers.module.types.pointer(addressSpace), 0);
    const [sideEffects, alignStack, intelDialect, canUnwind] = ['sideeffect', 'alignstack', 'inteldialect', 'unwind'].map((word) =>
      lexer.acceptWord(word),
    );
    const template = lexer.expectString();
    lexer.expect(Token.Comma);
    return parsers.module.constants.makeInlineAsm({
      template,
      constraints: lexer.expectString(),
      sideEffects,
      alignStack,
      intelDialect,
      canUnwind,
    });
  }

  /** Only an intrinsic may be called without a declaration. */
  private undeclared(key: number, offset: number): string {
    const name = this.lexer.keyText(key);
    const intrinsic = intrinsicOf(name);
    if (intrinsic === '') throw this.lexer.error(`use of undefined value '@${name}'`, offset);
    return intrinsic;
  }

  private declareIntrinsic(key: number, signature: Type, offset: number): Constant {
    const { module, constants } = this.parsers;
    const none = module.attributes.empty;
    const fn = new IrFunction(this.lexer.keyText(key), signature, constants.define(key, 0, offset), offset, none);
    const attributes = new AttributeSet();
    attributes.add(Attr.NoUnwind);
    fn.attributes = module.attributes.intern(attributes);
    fn.parameterAttributes = module.types.parameters(signature).map(() => none);
    fn.intrinsic = intrinsicOf(fn.name);
    module.add(fn);
    return fn.address;
  }

  /** The bundles of `llvm.assume` are hints. Any other changes what the call does. */
  private skipBundles(intrinsic: string): void {
    const lexer = this.lexer;
    lexer.next();
    do {
      const at = lexer.start;
      const tag = lexer.expectString();
      if (intrinsic !== 'assume') throw lexer.error(`the operand bundle "${tag}" is not supported`, at);
      lexer.skipGroup();
    } while (lexer.accept(Token.Comma));
    lexer.expect(Token.RightBracket);
  }

  private parseSuccessors(opcode: Opcode): void {
    const { lexer, operands } = this;
    lexer.expect(Token.To);
    operands.parseSuccessor();
    if (opcode === Opcode.CallBr) operands.parseSuccessorList();
    else {
      lexer.expectWord('unwind');
      operands.parseSuccessor();
    }
  }
}
