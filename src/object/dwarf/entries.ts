/** The shapes of the entries that we write to `.debug_info`. They are the same in DWARF 4 and 5. */

export const UNIT_TYPE_COMPILE = 1;
export const WAS_INLINED = 1;

export const enum RangeEntry {
  OffsetPair = 4,
  BaseAddress = 5,
  StartEnd = 6,
}

export const enum Abbreviation {
  Unit = 1,
  Function,
  /** A function that was inlined somewhere, and one such place. */
  InlineFunction,
  InlinedCall,
}

/** Added to `Function` or `InlinedCall` for an entry that children follow, ended by a zero. */
export const WITH_CHILDREN = 4;

const enum Tag {
  CompileUnit = 0x11,
  InlinedSubroutine = 0x1d,
  Subprogram = 0x2e,
}

const enum Attribute {
  Name = 0x03,
  LineTable = 0x10,
  LowPc = 0x11,
  HighPc = 0x12,
  Language = 0x13,
  Directory = 0x1b,
  Inline = 0x20,
  Producer = 0x25,
  AbstractOrigin = 0x31,
  File = 0x3a,
  Line = 0x3b,
  External = 0x3f,
  Ranges = 0x55,
  CallColumn = 0x57,
  CallFile = 0x58,
  CallLine = 0x59,
  LinkageName = 0x6e,
}

const enum Form {
  Address = 0x01,
  Data2 = 0x05,
  Data4 = 0x06,
  String = 0x08,
  Flag = 0x0c,
  Uleb128 = 0x0f,
  UnitOffset = 0x13,
  SectionOffset = 0x17,
}

type Field = readonly [Attribute, Form];

/** The contents of `.debug_abbrev`. Every number in it is below 128, and so is its own ULEB128. */
export function abbreviationTable(): Uint8Array {
  const unit: Field[] = [
    [Attribute.Producer, Form.String],
    [Attribute.Name, Form.String],
    [Attribute.Directory, Form.String],
    [Attribute.Language, Form.Data2],
    [Attribute.LineTable, Form.SectionOffset],
    [Attribute.LowPc, Form.Address],
    [Attribute.Ranges, Form.SectionOffset],
  ];
  const declaration: Field[] = [
    [Attribute.Name, Form.String],
    [Attribute.LinkageName, Form.String],
    [Attribute.File, Form.Uleb128],
    [Attribute.Line, Form.Uleb128],
  ];
  const code: Field[] = [
    [Attribute.External, Form.Flag],
    [Attribute.LowPc, Form.Address],
    [Attribute.HighPc, Form.Data4],
  ];
  const call: Field[] = [
    [Attribute.AbstractOrigin, Form.UnitOffset],
    [Attribute.Ranges, Form.SectionOffset],
    [Attribute.CallFile, Form.Uleb128],
    [Attribute.CallLine, Form.Uleb128],
    [Attribute.CallColumn, Form.Uleb128],
  ];
  return Uint8Array.of(
    ...declare(Abbreviation.Unit, Tag.CompileUnit, true, unit),
    ...declare(Abbreviation.Function, Tag.Subprogram, false, [...declaration, ...code]),
    ...declare(Abbreviation.Function + WITH_CHILDREN, Tag.Subprogram, true, [...declaration, ...code]),
    ...declare(Abbreviation.InlineFunction, Tag.Subprogram, false, [...declaration, [Attribute.Inline, Form.Uleb128]]),
    ...declare(Abbreviation.InlinedCall, Tag.InlinedSubroutine, false, call),
    ...declare(Abbreviation.InlinedCall + WITH_CHILDREN, Tag.InlinedSubroutine, true, call),
    0,
  );
}

function declare(code: Abbreviation, tag: Tag, hasChildren: boolean, fields: readonly Field[]): number[] {
  return [code, tag, hasChildren ? 1 : 0, ...fields.flat(), 0, 0];
}
