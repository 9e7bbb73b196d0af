/** The shapes of the entries that we write to `.debug_info`. They are the same in DWARF 4 and 5. */

export const UNIT_TYPE_COMPILE = 1;

export const enum RangeEntry {
  StartEnd = 6,
}

export const enum Abbreviation {
  Unit = 1,
  Function,
  MangledFunction,
}

const enum Tag {
  CompileUnit = 0x11,
  Subprogram = 0x2e,
}

const enum Attribute {
  Name = 0x03,
  LineTable = 0x10,
  LowPc = 0x11,
  HighPc = 0x12,
  Language = 0x13,
  Directory = 0x1b,
  Producer = 0x25,
  File = 0x3a,
  Line = 0x3b,
  External = 0x3f,
  Ranges = 0x55,
  LinkageName = 0x6e,
}

const enum Form {
  Address = 0x01,
  Data2 = 0x05,
  Data4 = 0x06,
  String = 0x08,
  Flag = 0x0c,
  Uleb128 = 0x0f,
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
  const subprogram: Field[] = [
    [Attribute.LowPc, Form.Address],
    [Attribute.HighPc, Form.Data4],
    [Attribute.File, Form.Uleb128],
    [Attribute.Line, Form.Uleb128],
    [Attribute.External, Form.Flag],
    [Attribute.Name, Form.String],
  ];
  return Uint8Array.of(
    ...declare(Abbreviation.Unit, Tag.CompileUnit, true, unit),
    ...declare(Abbreviation.Function, Tag.Subprogram, false, subprogram),
    ...declare(Abbreviation.MangledFunction, Tag.Subprogram, false, [...subprogram, [Attribute.LinkageName, Form.String]]),
    0,
  );
}

function declare(code: Abbreviation, tag: Tag, hasChildren: boolean, fields: readonly Field[]): number[] {
  return [code, tag, hasChildren ? 1 : 0, ...fields.flat(), 0, 0];
}
