/** AArch64 as the assembler sees it. */
import { named } from '../../../mc/assembler/directives/directive.ts';
import { referenceTo } from '../../../mc/assembler/expressions.ts';
import { errorAt, type Place } from '../../../mc/assembler/lexer.ts';
import type { TargetContext } from '../../../mc/assembler/target.ts';
import type { MachOTarget } from '../../../mc/backend.ts';
import { FeatureSet } from '../../../mc/features.ts';
import { PLAIN, type Variant } from '../../../mc/inst.ts';
import type { CodeWriter } from '../../common/arm/code-writer.ts';
import { CONDITION_SPELLINGS, spellingValues } from '../../common/arm/readers.ts';
import { inOrder } from '../../common/arm/word-set.ts';
import { type WordRules, WordTarget } from '../../common/arm/word-target.ts';
import { READER_METHODS, RESTRICTIONS } from '../generated/all-forms.ts';
import { FEATURE_TABLES, Feature } from '../generated/features.ts';
import { A64Backend } from './backend.ts';
import { a64WordSet } from './disassembly.ts';
import { A64_RESTRICTIONS, dwarfNumbers, operandReaders, registerWords } from './readers.ts';
import { FIRST_SUFFIX, SUFFIXES } from './references.ts';
import { A64Fixup, A64Variant, FIRST_RELOCATION } from './relocations.ts';

const BRANCH = 0x14000000;
const FIRST_THREAD_RELOCATION = 512;
/** The extensions that directives name otherwise than `-mattr` does. */
const EXTENSION_FEATURES = new Map(Object.entries({ fp: 'fp-armv8', simd: 'neon', rdma: 'rdm' }));

export class A64AsmTarget extends WordTarget {
  readonly backend: A64Backend;
  readonly commentMarker: string;

  constructor(features: FeatureSet, machO?: MachOTarget) {
    super(features);
    this.backend = new A64Backend(machO);
    this.commentMarker = machO ? ';' : '//';
  }

  variant(_symbol: string, suffix: string | undefined): Variant | undefined {
    if (suffix === undefined) return PLAIN;
    return this.backend.machO && SUFFIXES.includes(suffix) ? FIRST_SUFFIX + SUFFIXES.indexOf(suffix) : undefined;
  }

  isThreadLocal(variant: Variant): boolean {
    const isOwn = variant >= A64Variant.GotThreadOffset && variant < FIRST_RELOCATION;
    return !this.backend.machO && (isOwn || variant >= FIRST_THREAD_RELOCATION);
  }

  protected createRules({ parser, unit, forget }: TargetContext, literal: CodeWriter['literal']): WordRules {
    const rest = (): string[] => {
      forget();
      return parser.lexer.takeUntil().toLowerCase().split('+');
    };
    return {
      set: a64WordSet(),
      readers: inOrder(READER_METHODS, operandReaders(literal)),
      restrictions: inOrder(RESTRICTIONS, A64_RESTRICTIONS),
      infixes: spellingValues(CONDITION_SPELLINGS),
      respell: (mnemonic) => mnemonic,
      registers: registerWords(),
      dwarfNumbers: dwarfNumbers(),
      markers: this.backend.machO ? undefined : { code: '$x', data: '$d' },
      jump: (distance) => BRANCH | (distance >> 2),
      directives: {
        ...named('.xword .dword', (place) => parser.list(() => unit.emitValue(8, parser.expression(), place))),
        '.tlsdesccall': (place) => {
          const expression = { ...referenceTo(parser.symbol()), variant: A64Variant.Descriptor };
          unit.piece.addField(unit.piece.offset, A64Fixup.DescriptorCall as number, expression, 0, place);
        },
        '.arch': (place) => this.chooseArchitecture(rest(), place),
        '.cpu': (place) => this.chooseProcessor(rest(), place),
        '.arch_extension': () => this.extend(rest()),
      },
    };
  }

  private chooseArchitecture([name, ...extensions]: readonly string[], place: Place): void {
    const version = /^arm(v[89](?:\.\d)?)-?a$/.exec(name)?.[1];
    if (version === undefined) throw errorAt(place, `unknown architecture '${name}'`);
    this.features = new FeatureSet(FEATURE_TABLES);
    this.features.enable(Feature.NEON);
    this.extend([`${version}a`, ...extensions]);
  }

  private chooseProcessor([name, ...extensions]: readonly string[], place: Place): void {
    const features = new FeatureSet(FEATURE_TABLES);
    if (!features.addProcessor(name)) throw errorAt(place, `unknown processor '${name}'`);
    this.features = features;
    this.extend(extensions);
  }

  /** An extension that is not described brings no instructions. */
  private extend(extensions: readonly string[]): void {
    for (const extension of extensions) {
      const name = extension.replace(/^no/, '');
      this.features.apply((name === extension ? '+' : '-') + (EXTENSION_FEATURES.get(name) ?? name));
    }
  }
}
