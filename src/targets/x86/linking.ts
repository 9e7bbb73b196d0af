/** How x86-64 objects are linked, from the System V ABI. */
import { Base, dataField, type LinkRules, NO_FIELD, Referent, WORD } from '../../object/link/rules.ts';
import { alignTo } from '../../support/math.ts';

const PC32 = 2;
const PLT32 = 4;
const TRAP = 0xcc;

export function x86LinkRules(): LinkRules {
  const signed = dataField(4, 'signed');
  return {
    name: 'x86-64',
    machine: 62,
    pageSize: 0x1000,
    relocations: {
      0: ['R_X86_64_NONE', Referent.Nothing, Base.Zero, NO_FIELD],
      1: ['R_X86_64_64', Referent.Address, Base.Zero, WORD],
      [PC32]: ['R_X86_64_PC32', Referent.Address, Base.Place, signed],
      3: ['R_X86_64_GOT32', Referent.AddressSlot, Base.Table, signed],
      [PLT32]: ['R_X86_64_PLT32', Referent.Callee, Base.Place, signed],
      9: ['R_X86_64_GOTPCREL', Referent.AddressSlot, Base.Place, signed],
      10: ['R_X86_64_32', Referent.Address, Base.Zero, dataField(4, 'unsigned')],
      11: ['R_X86_64_32S', Referent.Address, Base.Zero, signed],
      12: ['R_X86_64_16', Referent.Address, Base.Zero, dataField(2, 'either')],
      13: ['R_X86_64_PC16', Referent.Address, Base.Place, dataField(2, 'signed')],
      14: ['R_X86_64_8', Referent.Address, Base.Zero, dataField(1, 'either')],
      15: ['R_X86_64_PC8', Referent.Address, Base.Place, dataField(1, 'signed')],
      17: ['R_X86_64_DTPOFF64', Referent.ModuleOffset, Base.Zero, WORD],
      18: ['R_X86_64_TPOFF64', Referent.ThreadOffset, Base.Zero, WORD],
      19: ['R_X86_64_TLSGD', Referent.ThreadIndexSlot, Base.Place, signed],
      20: ['R_X86_64_TLSLD', Referent.ModuleIndexSlot, Base.Place, signed],
      21: ['R_X86_64_DTPOFF32', Referent.ModuleOffset, Base.Zero, signed],
      22: ['R_X86_64_GOTTPOFF', Referent.ThreadOffsetSlot, Base.Place, signed],
      23: ['R_X86_64_TPOFF32', Referent.ThreadOffset, Base.Zero, signed],
      24: ['R_X86_64_PC64', Referent.Address, Base.Place, WORD],
      25: ['R_X86_64_GOTOFF64', Referent.Address, Base.Table, WORD],
      26: ['R_X86_64_GOTPC32', Referent.Table, Base.Place, signed],
      27: ['R_X86_64_GOT64', Referent.AddressSlot, Base.Table, WORD],
      28: ['R_X86_64_GOTPCREL64', Referent.AddressSlot, Base.Place, WORD],
      29: ['R_X86_64_GOTPC64', Referent.Table, Base.Place, WORD],
      31: ['R_X86_64_PLTOFF64', Referent.Callee, Base.Table, WORD],
      34: ['R_X86_64_GOTPC32_TLSDESC', Referent.DescriptorSlot, Base.Place, signed],
      35: ['R_X86_64_TLSDESC_CALL', Referent.Nothing, Base.Zero, NO_FIELD],
      41: ['R_X86_64_GOTPCRELX', Referent.AddressSlot, Base.Place, signed],
      42: ['R_X86_64_REX_GOTPCRELX', Referent.AddressSlot, Base.Place, signed],
    },
    loader: { address: 1, slot: 6, relative: 8 },
    system: {
      multiarch: 'x86_64-linux-gnu',
      interpreters: ['/lib64/ld-linux-x86-64.so.2', '/lib/ld-musl-x86_64.so.1'],
      // xor %ebp, %ebp; mov %rsp, %rdi; mov %rdx, %rsi; and $-16, %rsp; call symbol
      entry: {
        bytes: [0x31, 0xed, 0x48, 0x89, 0xe7, 0x48, 0x89, 0xd6, 0x48, 0x83, 0xe4, 0xf0, 0xe8, 0, 0, 0, 0, TRAP],
        relocations: [[13, PLT32, -4]],
      },
      // jmp *symbol(%rip)
      stub: { bytes: [0xff, 0x25, 0, 0, 0, 0, TRAP, TRAP], relocations: [[2, PC32, -4]] },
      threadBlockOffset: (size, alignment) => -alignTo(size, alignment),
      loader: { copy: 5, callee: 7, module: 16, moduleOffset: 17, threadOffset: 18, descriptor: 36, indirect: 37 },
    },
  };
}
