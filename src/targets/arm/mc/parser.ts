/** 32-bit Arm as the assembler sees it: A32 in the unified syntax. */
import { type Directive, named } from '../../../mc/assembler/directives/directive.ts';
import { errorAt } from '../../../mc/assembler/lexer.ts';
import { NO_WORD, type Scanner, Words } from '../../../mc/assembler/scanner.ts';
import type { TargetContext } from '../../../mc/assembler/target.ts';
import type { Variant } from '../../../mc/inst.ts';
import type { CodeWriter } from '../../common/arm/code-writer.ts';
import { Condition } from '../../common/arm/conditions.ts';
import { CONDITION_SPELLINGS, spellingValues } from '../../common/arm/readers.ts';
import { inOrder } from '../../common/arm/word-set.ts';
import { type WordRules, WordTarget } from '../../common/arm/word-target.ts';
import { READER_METHODS, RESTRICTIONS } from '../generated/all-forms.ts';
import { REGISTER_TABLES } from '../generated/registers.ts';
import { Attributes } from './attributes.ts';
import { ArmBackend } from './backend.ts';
import { armWordSet } from './disassembly.ts';
import { PC_AHEAD } from './operands.ts';
import { VARIANT_SUFFIXES } from './printer.ts';
import { operandReaders, registerWords } from './readers.ts';
import { ArmVariant, FIRST_RELOCATION } from './relocations.ts';
import { restriction } from './restrictions.ts';
import { UnwindDirectives } from './unwind-directives.ts';

const BRANCH = 0xea000000;
/** The suffixes that the compiler does not write, with their relocation types. */
const RELOCATIONS = { NONE: 0, SBREL: 9, GOTOFF: 24, GOT: 26, TARGET1: 38, PREL31: 42, TLSLDM: 105, TLSLDO: 106 };
const FIRST_THREAD_RELOCATION = 104;
/** A stack that is full or empty, and descends or ascends, as the order of its transfers. */
const STACK_ORDERS: Readonly<Record<string, string>> = {
  ldmia: 'ldm',
  ldmfd: 'ldm',
  ldmed: 'ldmib',
  ldmfa: 'ldmda',
  ldmea: 'ldmdb',
  stmia: 'stm',
  stmea: 'stm',
  stmfa: 'stmib',
  stmed: 'stmda',
  stmfd: 'stmdb',
};

function respell(mnemonic: string): string {
  return mnemonic
    .replace(/^(ld|st)m(ia|[ef][ad])/, (written) => STACK_ORDERS[written])
    .replace(/^(vldm|vstm|rfe|srs)(?!i[ab]|d[ab])/, '$1ia')
    .replace(/^(v(?:ldr|str|ldm|stm|push|pop)\w*)\.[fisu]?(?:32|64)$/, '$1')
    .replace(/^swi/, 'svc');
}

export class ArmAsmTarget extends WordTarget {
  readonly backend = new ArmBackend([]);
  readonly commentMarker = '@';
  readonly bracketsVariants = true;
  private readonly variants = new Map<string, Variant>([
    ['PLT', ArmVariant.Plain],
    ...Object.entries(VARIANT_SUFFIXES).map(([variant, suffix]) => [suffix.slice(1, -1).toUpperCase(), Number(variant)] as const),
    ...Object.entries(RELOCATIONS).map(([suffix, type]) => [suffix, FIRST_RELOCATION + type] as const),
  ]);
  private readonly conditions = new Words(CONDITION_SPELLINGS);
  private finish = (): void => {};

  variant(symbol: string, suffix: string | undefined): Variant | undefined {
    if (suffix !== undefined) return this.variants.get(suffix);
    return symbol === '_GLOBAL_OFFSET_TABLE_' ? ArmVariant.GotBase : ArmVariant.Plain;
  }

  isThreadLocal(variant: Variant): boolean {
    return (
      (variant >= ArmVariant.TlsRequest && variant <= ArmVariant.ThreadOffset) || variant >= FIRST_RELOCATION + FIRST_THREAD_RELOCATION
    );
  }

  override flush(): void {
    super.flush();
    this.finish();
  }

  /** Source that also serves Thumb has `it`, which A32 does without. */
  protected override parseEmpty(mnemonic: string, scanner: Scanner): boolean {
    return /^it[te]{0,3}$/i.test(mnemonic) && scanner.word(this.conditions) !== NO_WORD && scanner.atEnd();
  }

  protected createRules(context: TargetContext, literal: CodeWriter['literal']): WordRules {
    const { parser, unit } = context;
    const attributes = new Attributes(context, this.features);
    const unwinding = new UnwindDirectives(context, (read) => this.scanned(read));
    this.finish = () => {
      unwinding.checkClosed();
      // A module has attributes of its own.
      if (!context.isInModule) attributes.write();
    };
    const refuseThumb: Directive = (place) => {
      throw errorAt(place, 'Thumb code is not supported');
    };
    return {
      set: armWordSet(),
      readers: inOrder(READER_METHODS, operandReaders(unit, literal)),
      restrictions: RESTRICTIONS.map(restriction),
      infixes: spellingValues([...CONDITION_SPELLINGS.slice(0, Condition.Always), 'al/']),
      respell,
      registers: registerWords(),
      dwarfNumbers: REGISTER_TABLES.dwarfNumbers[0],
      markers: this.backend.elf.mappingSymbols,
      jump: (distance) => BRANCH | (((distance - PC_AHEAD) >> 2) & 0xffffff),
      directives: {
        ...attributes.directives(),
        ...unwinding.directives(),
        '.syntax': () => parser.lexer.expect('unified'),
        '.arm': () => {},
        '.code': (place) => (parser.lexer.text === '16' ? refuseThumb(place) : parser.lexer.expect('32')),
        ...named('.thumb .thumb_func .thumb_set .force_thumb .inst.n .inst.w', refuseThumb),
      },
    };
  }
}
