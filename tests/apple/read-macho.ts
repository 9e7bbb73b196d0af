/** Reads a Mach-O object into a form that does not depend on the order of its sections and symbols, or on the names of private ones. */

const ZERO_FILL_TYPES = [1, 18];
const ADDEND = 10;
const PRIVATE_NAME = /^(ltmp|l_)/;

export function readMachO(file: Buffer) {
  const word = (at) => file.readUInt32LE(at);
  const long = (at) => Number(file.readBigUInt64LE(at));
  const text = (at, limit = file.length) => file.toString('latin1', at, Math.min(at + limit, file.indexOf(0, at)));
  const commands = new Map();
  for (let at = 32; at < 32 + word(20); at += word(at + 4)) commands.set(word(at), at);
  const [segment, table, build] = [0x19, 0x02, 0x32].map((command) => commands.get(command));

  const headers = Array.from({ length: word(segment + 64) }, (_, i) => segment + 72 + 80 * i);
  const sectionName = (at) => `${text(at + 16, 16)},${text(at, 16)}`;
  const place = (index, address) => `${sectionName(headers[index - 1])}+${address - long(headers[index - 1] + 32)}`;
  const symbols = Array.from({ length: word(table + 12) }, (_, i) => {
    const at = word(table + 8) + 16 * i;
    const value = file[at + 5] ? place(file[at + 5], long(at + 8)) : long(at + 8);
    return { name: text(word(table + 16) + word(at)), type: file[at + 4], flags: file.readUInt16LE(at + 6), value };
  });

  const sections = headers.map((at) => {
    const size = long(at + 40);
    const bytes = Buffer.from(ZERO_FILL_TYPES.includes(file[at + 64]) ? [] : file.subarray(word(at + 48), word(at + 48) + size));
    const relocations = Array.from({ length: word(at + 60) }, (_, i) => {
      const [offset, description] = [0, 4].map((field) => word(word(at + 56) + 8 * i + field));
      const index = description & 0xffffff;
      let target = `${index}`;
      if (description & (1 << 27)) target = `${symbols[index][PRIVATE_NAME.test(symbols[index].name) ? 'value' : 'name']}`;
      else if (description >>> 28 !== ADDEND) {
        target = place(index, Number(bytes.readBigUInt64LE(offset)));
        bytes.fill(0, offset, offset + 8);
      }
      return { offset, text: `${offset}: ${(description >>> 24).toString(16)} ${target}` };
    });
    relocations.sort((a, b) => a.offset - b.offset);
    const contents = bytes.toString('hex').match(/.{1,32}/g);
    return [
      sectionName(at),
      { size, alignment: word(at + 52), flags: word(at + 64), contents, relocations: relocations.map((each) => each.text) },
    ];
  });

  return {
    header: [word(0), word(4), word(8), word(12), word(24), word(build + 8), word(build + 12)],
    sections: Object.fromEntries(sections),
    symbols: Object.fromEntries(symbols.filter(({ name }) => !PRIVATE_NAME.test(name)).map(({ name, ...rest }) => [name, rest])),
  };
}
