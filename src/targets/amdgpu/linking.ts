/** How AMDGPU objects become a code object, which is a shared library that imports nothing. */
import { Base, dataField, type Field, type LinkRules, NO_FIELD, Referent, WORD } from '../../object/link/rules.ts';

function half(shift: number): Field {
  return {
    bytes: 4,
    write(view, at, value) {
      view.setInt32(at, Math.floor(value / 2 ** shift), true);
      return true;
    },
  };
}

export function amdgpuLinkRules(): LinkRules {
  const [low, high, signed, short] = [half(0), half(32), dataField(4, 'signed'), dataField(2, 'signed')];
  // A branch counts words from its own end.
  const branch: Field = { bytes: 2, write: (view, at, value) => value % 4 === 0 && short.write(view, at, value / 4 - 1) };
  return {
    name: 'AMDGPU',
    machine: 224,
    pageSize: 0x1000,
    relocations: {
      0: ['R_AMDGPU_NONE', Referent.Nothing, Base.Zero, NO_FIELD],
      1: ['R_AMDGPU_ABS32_LO', Referent.Address, Base.Zero, low],
      2: ['R_AMDGPU_ABS32_HI', Referent.Address, Base.Zero, high],
      3: ['R_AMDGPU_ABS64', Referent.Address, Base.Zero, WORD],
      4: ['R_AMDGPU_REL32', Referent.Address, Base.Place, signed],
      5: ['R_AMDGPU_REL64', Referent.Address, Base.Place, WORD],
      6: ['R_AMDGPU_ABS32', Referent.Address, Base.Zero, dataField(4, 'either')],
      7: ['R_AMDGPU_GOTPCREL', Referent.AddressSlot, Base.Place, signed],
      8: ['R_AMDGPU_GOTPCREL32_LO', Referent.AddressSlot, Base.Place, low],
      9: ['R_AMDGPU_GOTPCREL32_HI', Referent.AddressSlot, Base.Place, high],
      10: ['R_AMDGPU_REL32_LO', Referent.Address, Base.Place, low],
      11: ['R_AMDGPU_REL32_HI', Referent.Address, Base.Place, high],
      14: ['R_AMDGPU_REL16', Referent.Address, Base.Place, branch],
    },
    loader: { address: 3, slot: 3, relative: 13 },
  };
}
