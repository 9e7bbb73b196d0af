/** llvm-exegesis's snippets: instructions, and comments that give the registers and the memory that they start with. */
import { NO_REG } from '../../mc/registers.ts';
import { byteString } from '../../support/byte-strings.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { X86Class, X86Reg } from '../../targets/x86/generated/registers.ts';
import { LIMITS, PAGE_BYTES } from './protocol.ts';
import { findRegister, isIn, viewIn } from './registers.ts';

export interface MemoryDefinition {
  readonly name: string;
  readonly bytes: number;
  /** Hex digits, as many as the repeated value is wide. */
  readonly value: string;
}

export interface Annotations {
  readonly registers: ReadonlyMap<string, bigint>;
  readonly definitions: readonly MemoryDefinition[];
  readonly mappings: readonly { readonly name: string; readonly address: number }[];
  readonly loopRegister?: string | undefined;
  /** Of the code. */
  readonly address?: number | undefined;
  /** Registers that the snippet expects its caller to have set. RDI then points to scratch memory. */
  readonly liveIns?: readonly string[];
}

const MARK = 'LLVM-EXEGESIS-';
const MAX_MEMORY_BYTES = 64 << 20;
const MAX_VALUE_DIGITS = 8192;
const SPECIAL_REGISTERS = [X86Reg.EFLAGS, X86Reg.FS, X86Reg.GS, X86Reg.DF, X86Reg.MXCSR, X86Reg.FPCW, X86Reg.FPSW] as readonly number[];

export function printSnippet(annotations: Annotations, lines: readonly string[]): string {
  let text = '';
  for (const [name, value] of annotations.registers) text += `# ${MARK}DEFREG ${name} ${value.toString(16)}\n`;
  for (const name of annotations.liveIns ?? []) text += `# ${MARK}LIVEIN ${name}\n`;
  for (const { name, bytes, value } of annotations.definitions) text += `# ${MARK}MEM-DEF ${name} ${bytes} ${value}\n`;
  for (const { name, address } of annotations.mappings) text += `# ${MARK}MEM-MAP ${name} ${address}\n`;
  if (annotations.address !== undefined) text += `# ${MARK}SNIPPET-ADDRESS ${annotations.address.toString(16)}\n`;
  if (annotations.loopRegister !== undefined) text += `# ${MARK}LOOP-REGISTER ${annotations.loopRegister}\n`;
  for (const line of lines) text += `\t${line}\n`;
  return text;
}

export function hexToBytes(digits: string): Uint8Array {
  const bytes = new Uint8Array(digits.length / 2);
  for (let index = 0; index < bytes.length; index++) bytes[index] = Number.parseInt(digits.substr(2 * index, 2), 16);
  return bytes;
}

/** A definition's value as it lies in memory. */
export function patternOf({ value }: MemoryDefinition): Uint8Array {
  return hexToBytes(value).reverse();
}

export function readAnnotations(source: Source): Annotations {
  const registers = new Map<string, bigint>();
  const definitions: MemoryDefinition[] = [];
  const mappings: { name: string; address: number }[] = [];
  const liveIns: string[] = [];
  let [loopRegister, address]: [string?, number?] = [];
  for (const match of byteString(source.bytes).matchAll(/#[ \t]*LLVM-EXEGESIS-(\S*)(.*)/g)) {
    const fields = new Fields(match[2], (message) => new CompileError(message, { source, offset: match.index }));
    switch (match[1]) {
      case 'DEFREG':
        registers.set(fields.register(), BigInt(`0x${fields.hex()}`));
        break;
      case 'LIVEIN':
        liveIns.push(fields.register());
        break;
      case 'LOOP-REGISTER':
        loopRegister = fields.register();
        if (!isIn(X86Class.GR64, findRegister(loopRegister) ?? NO_REG)) throw fields.fail('a loop needs a 64-bit general register');
        break;
      case 'SNIPPET-ADDRESS':
        address = fields.checkedAddress(Number.parseInt(fields.hex(), 16));
        break;
      case 'MEM-DEF': {
        const [name, bytes, value] = [fields.next('a name'), fields.decimal(), fields.hex()];
        if (value.length % 2 !== 0) throw fields.fail('a value in memory needs an even number of digits');
        if (definitions.some((earlier) => earlier.name === name)) throw fields.fail(`the memory '${name}' is already defined`);
        definitions.push({ name, bytes, value });
        if (bytes === 0 || definitions.reduce((sum, each) => sum + Math.max(each.bytes, PAGE_BYTES), 0) > MAX_MEMORY_BYTES)
          throw fields.fail(`a snippet may define from 1 byte to ${MAX_MEMORY_BYTES >> 20} MiB of memory`);
        break;
      }
      case 'MEM-MAP': {
        const name = fields.next('a name');
        if (!definitions.some((earlier) => earlier.name === name)) throw fields.fail(`no MEM-DEF before this line defines '${name}'`);
        if (mappings.push({ name, address: fields.checkedAddress(fields.decimal()) }) >= LIMITS.PAGES)
          throw fields.fail(`a snippet may have ${LIMITS.PAGES - 1} mappings at most`);
        break;
      }
      default:
        throw fields.fail('unknown annotation; there are DEFREG, LIVEIN, MEM-DEF, MEM-MAP, SNIPPET-ADDRESS and LOOP-REGISTER');
    }
    fields.finish();
  }
  return { registers, definitions, mappings, liveIns, loopRegister, address };
}

function isDefinable(name: string): boolean {
  const reg = findRegister(name);
  if (reg === undefined) return false;
  return (
    SPECIAL_REGISTERS.includes(reg) ||
    [X86Class.GR64, X86Class.VR128, X86Class.VR64, X86Class.RST].some((regClass) => viewIn(regClass, reg))
  );
}

/** The words of one annotation. */
class Fields {
  private readonly words: string[];

  constructor(
    text: string,
    readonly fail: (message: string) => CompileError,
  ) {
    this.words = text.match(/\S+/g) ?? [];
  }

  next(what: string, form = /./): string {
    const word = this.words.shift();
    if (word === undefined || !form.test(word)) throw this.fail(`expected ${what}`);
    return word;
  }

  hex(): string {
    const digits = this.next('a hexadecimal number', /^(0x)?[\da-f]+$/i).replace(/^0x/i, '');
    if (digits.length > MAX_VALUE_DIGITS) throw this.fail(`a value may have ${MAX_VALUE_DIGITS} digits at most`);
    return digits;
  }

  decimal(): number {
    return Number(this.next('a decimal number', /^\d+$/));
  }

  register(): string {
    const name = this.next('a register', /^\w+$/).toUpperCase();
    if (!isDefinable(name)) throw this.fail(`'${name}' is not a register that a snippet can set`);
    return name;
  }

  checkedAddress(address: number): number {
    if (address % PAGE_BYTES === 0 && address > 0 && address < LIMITS.HIGHEST_ADDRESS) return address;
    throw this.fail(`an address must be a multiple of ${PAGE_BYTES} in user memory`);
  }

  finish(): void {
    if (this.words.length > 0) throw this.fail('expected the end of the annotation');
  }
}
