/** How AArch64 objects are linked, from Arm's ELF ABI. */
import { Base, dataField, type Field, type LinkRules, NO_FIELD, Referent, WORD } from '../../object/link/rules.ts';
import { alignTo } from '../../support/math.ts';

const ADR_PREL_PG_HI21 = 275;
const CALL26 = 283;
const LDST64_ABS_LO12_NC = 286;
/** The thread pointer leads to two words of the system's, and then to the variables. */
const THREAD_HEADER_BYTES = 16;

/** `bits` of an instruction, from bit `at`, hold the value over `2 ** shift`. */
function immediate(at: number, bits: number, shift: number, fits: (scaled: number) => boolean): Field {
  return {
    bytes: 4,
    write(view, offset, value) {
      const scaled = value / 2 ** shift;
      const mask = (2 ** bits - 1) << at;
      view.setInt32(offset, (view.getInt32(offset, true) & ~mask) | ((Math.floor(scaled) << at) & mask), true);
      return fits(scaled);
    },
  };
}

const signedIn = (bits: number) => (scaled: number) => Number.isInteger(scaled) && scaled >= -(2 ** (bits - 1)) && scaled < 2 ** (bits - 1);
const below = (bits: number) => (scaled: number) => scaled >= 0 && scaled < 2 ** bits;
const unchecked = () => true;
const branch = (at: number, bits: number) => immediate(at, bits, 2, signedIn(bits));
const access = (shift: number) => immediate(10, 12, shift, (scaled) => Number.isInteger(scaled) && below(12)(scaled));
const move = (part: number, fits: (scaled: number) => boolean) => immediate(5, 16, 16 * part, fits);

/** ADR and ADRP keep the two low bits apart. */
function address(shift: number): Field {
  const [low, high] = [immediate(29, 2, shift, signedIn(21)), immediate(5, 19, shift + 2, unchecked)];
  return { bytes: 4, write: (view, at, value) => high.write(view, at, value) && low.write(view, at, value) };
}

function code(...instructions: number[]): number[] {
  return instructions.flatMap((word) => [0, 8, 16, 24].map((shift) => (word >>> shift) & 0xff));
}

export function a64LinkRules(): LinkRules {
  const page = address(12);
  return {
    name: 'AArch64',
    machine: 183,
    pageSize: 0x10000,
    relocations: {
      0: ['R_AARCH64_NONE', Referent.Nothing, Base.Zero, NO_FIELD],
      257: ['R_AARCH64_ABS64', Referent.Address, Base.Zero, WORD],
      258: ['R_AARCH64_ABS32', Referent.Address, Base.Zero, dataField(4, 'either')],
      259: ['R_AARCH64_ABS16', Referent.Address, Base.Zero, dataField(2, 'either')],
      260: ['R_AARCH64_PREL64', Referent.Address, Base.Place, WORD],
      261: ['R_AARCH64_PREL32', Referent.Address, Base.Place, dataField(4, 'signed')],
      262: ['R_AARCH64_PREL16', Referent.Address, Base.Place, dataField(2, 'signed')],
      263: ['R_AARCH64_MOVW_UABS_G0', Referent.Address, Base.Zero, move(0, below(16))],
      264: ['R_AARCH64_MOVW_UABS_G0_NC', Referent.Address, Base.Zero, move(0, unchecked)],
      265: ['R_AARCH64_MOVW_UABS_G1', Referent.Address, Base.Zero, move(1, below(16))],
      266: ['R_AARCH64_MOVW_UABS_G1_NC', Referent.Address, Base.Zero, move(1, unchecked)],
      267: ['R_AARCH64_MOVW_UABS_G2', Referent.Address, Base.Zero, move(2, below(16))],
      268: ['R_AARCH64_MOVW_UABS_G2_NC', Referent.Address, Base.Zero, move(2, unchecked)],
      269: ['R_AARCH64_MOVW_UABS_G3', Referent.Address, Base.Zero, move(3, unchecked)],
      273: ['R_AARCH64_LD_PREL_LO19', Referent.Address, Base.Place, branch(5, 19)],
      274: ['R_AARCH64_ADR_PREL_LO21', Referent.Address, Base.Place, address(0)],
      [ADR_PREL_PG_HI21]: ['R_AARCH64_ADR_PREL_PG_HI21', Referent.Address, Base.Page, page],
      277: ['R_AARCH64_ADD_ABS_LO12_NC', Referent.Address, Base.OwnPage, access(0)],
      278: ['R_AARCH64_LDST8_ABS_LO12_NC', Referent.Address, Base.OwnPage, access(0)],
      279: ['R_AARCH64_TSTBR14', Referent.Callee, Base.Place, branch(5, 14)],
      280: ['R_AARCH64_CONDBR19', Referent.Callee, Base.Place, branch(5, 19)],
      282: ['R_AARCH64_JUMP26', Referent.Callee, Base.Place, branch(0, 26)],
      [CALL26]: ['R_AARCH64_CALL26', Referent.Callee, Base.Place, branch(0, 26)],
      284: ['R_AARCH64_LDST16_ABS_LO12_NC', Referent.Address, Base.OwnPage, access(1)],
      285: ['R_AARCH64_LDST32_ABS_LO12_NC', Referent.Address, Base.OwnPage, access(2)],
      [LDST64_ABS_LO12_NC]: ['R_AARCH64_LDST64_ABS_LO12_NC', Referent.Address, Base.OwnPage, access(3)],
      299: ['R_AARCH64_LDST128_ABS_LO12_NC', Referent.Address, Base.OwnPage, access(4)],
      309: ['R_AARCH64_GOT_LD_PREL19', Referent.AddressSlot, Base.Place, branch(5, 19)],
      311: ['R_AARCH64_ADR_GOT_PAGE', Referent.AddressSlot, Base.Page, page],
      312: ['R_AARCH64_LD64_GOT_LO12_NC', Referent.AddressSlot, Base.OwnPage, access(3)],
      313: ['R_AARCH64_LD64_GOTPAGE_LO15', Referent.AddressSlot, Base.TablePage, access(3)],
      314: ['R_AARCH64_PLT32', Referent.Callee, Base.Place, dataField(4, 'signed')],
      541: ['R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21', Referent.ThreadOffsetSlot, Base.Page, page],
      542: ['R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC', Referent.ThreadOffsetSlot, Base.OwnPage, access(3)],
      549: ['R_AARCH64_TLSLE_ADD_TPREL_HI12', Referent.ThreadOffset, Base.Zero, immediate(10, 12, 12, below(12))],
      550: ['R_AARCH64_TLSLE_ADD_TPREL_LO12', Referent.ThreadOffset, Base.Zero, access(0)],
      551: ['R_AARCH64_TLSLE_ADD_TPREL_LO12_NC', Referent.ThreadOffset, Base.OwnPage, access(0)],
      562: ['R_AARCH64_TLSDESC_ADR_PAGE21', Referent.DescriptorSlot, Base.Page, page],
      563: ['R_AARCH64_TLSDESC_LD64_LO12', Referent.DescriptorSlot, Base.OwnPage, access(3)],
      564: ['R_AARCH64_TLSDESC_ADD_LO12', Referent.DescriptorSlot, Base.OwnPage, access(0)],
      569: ['R_AARCH64_TLSDESC_CALL', Referent.Nothing, Base.Zero, NO_FIELD],
    },
    addendsInSlots: true,
    loader: { address: 257, slot: 1025, relative: 1027 },
    system: {
      multiarch: 'aarch64-linux-gnu',
      interpreters: ['/lib/ld-linux-aarch64.so.1', '/lib/ld-musl-aarch64.so.1'],
      // mov x29, #0; mov x1, x0; mov x0, sp; bl symbol; brk #0
      entry: { bytes: code(0xd280001d, 0xaa0003e1, 0x910003e0, 0x94000000, 0xd4200000), relocations: [[12, CALL26, 0]] },
      // adrp x16, symbol; ldr x17, [x16, :lo12:symbol]; br x17; brk #0
      stub: {
        bytes: code(0x90000010, 0xf9400211, 0xd61f0220, 0xd4200000),
        relocations: [
          [0, ADR_PREL_PG_HI21, 0],
          [4, LDST64_ABS_LO12_NC, 0],
        ],
      },
      threadBlockOffset: (_size, alignment) => alignTo(THREAD_HEADER_BYTES, alignment),
      loader: { copy: 1024, callee: 1026, module: 1028, moduleOffset: 1029, threadOffset: 1030, descriptor: 1031, indirect: 1032 },
    },
  };
}
