/**
 * Keeps the metadata records that a back end may ask for, as plain numbers, and makes a node of one on demand. Bitcode numbers each
 * function's own nodes from where the module's end, so here they get ids that stay unique.
 */
import { IntList } from '../../support/arrays.ts';
import { byteString } from '../../support/byte-strings.ts';
import { type MetadataId, MetadataNode, type MetadataOperand, NO_METADATA } from '../metadata.ts';
import type { Module } from '../module.ts';
import { Stream } from './stream.ts';
import type { ValueTable } from './values.ts';

const enum Code {
  /** Ours: a string, as an index into `texts` and its start and end there. */
  String = -1,
  /** Ours: a node that nothing reads. */
  Other = 0,
  Value = 2,
  Tuple = 3,
  Name = 4,
  DistinctTuple = 5,
  Kind = 6,
  Location = 7,
  NamedNode = 10,
  File = 16,
  CompileUnit = 20,
  Subprogram = 21,
  LexicalBlock = 22,
  LexicalBlockFile = 23,
  Strings = 35,
  GlobalAttachment = 36,
  IndexOffset = 38,
  Index = 39,
}

type TextField = 'name' | 'linkageName' | 'directory' | 'producer';
type NumberField = 'line' | 'column' | 'scopeLine' | 'language' | 'emissionKind';
type NodeField = 'scope' | 'inlinedAt' | 'file' | 'unit';

/** Which operand of a record holds each field. A reference is the number of its target plus 1. */
interface Layout {
  readonly kind: string;
  readonly texts?: Partial<Record<TextField, number>>;
  readonly numbers?: Partial<Record<NumberField, number>>;
  readonly nodes?: Partial<Record<NodeField, number>>;
}

const LAYOUTS = new Map<Code, Layout>([
  [Code.File, { kind: 'DIFile', texts: { name: 1, directory: 2 } }],
  [Code.CompileUnit, { kind: 'DICompileUnit', texts: { producer: 3 }, numbers: { language: 1, emissionKind: 8 }, nodes: { file: 2 } }],
  [
    Code.Subprogram,
    {
      kind: 'DISubprogram',
      texts: { name: 2, linkageName: 3 },
      numbers: { line: 5, scopeLine: 7 },
      nodes: { scope: 1, file: 4, unit: 12 },
    },
  ],
  [Code.LexicalBlock, { kind: 'DILexicalBlock', numbers: { line: 3, column: 4 }, nodes: { scope: 1, file: 2 } }],
  [Code.LexicalBlockFile, { kind: 'DILexicalBlockFile', nodes: { scope: 1, file: 2 } }],
]);

/** The words that start an entry; its operands follow. */
const enum Header {
  Code,
  /** What to add to the number of a function's own node to get its id. */
  Shift,
  Length,
  Size,
}

export class MetadataTable {
  /** The names of attachments, by number. */
  readonly kinds = new Map<number, string>();
  private readonly starts = new IntList();
  private readonly words = new IntList();
  private readonly texts: Uint8Array[] = [];
  private moduleCount = 0;
  private shift = 0;

  constructor(
    private readonly stream: Stream,
    private readonly module: Module,
    private readonly values: ValueTable,
  ) {}

  finishModule(): void {
    this.moduleCount = this.starts.length;
  }

  beginFunction(): void {
    this.shift = this.starts.length - this.moduleCount;
  }

  /** The id of what the module or the current function knows by this number. */
  id(number: number, shift = this.shift): MetadataId {
    const id = number < this.moduleCount ? number : number + shift;
    return id >= 0 && id < this.starts.length ? (id as MetadataId) : NO_METADATA;
  }

  readBlock(): void {
    const stream = this.stream;
    let name = '';
    while (stream.nextRecord()) {
      const code: Code = stream.code;
      if (code === Code.Strings) this.readStrings();
      else if (code === Code.Name) name = stream.string();
      else if (code === Code.Kind) this.kinds.set(stream.next(), stream.string());
      else if (code === Code.NamedNode)
        this.module.metadata.named.set(
          name,
          Array.from({ length: stream.length }, () => this.id(stream.next())),
        );
      else if (code !== Code.GlobalAttachment && code !== Code.IndexOffset && code !== Code.Index) {
        const kept = (code >= Code.Value && code <= Code.Location) || LAYOUTS.has(code);
        this.begin(kept ? code : Code.Other, kept ? stream.length : 0);
        while (kept && stream.remaining > 0) this.words.push(stream.next());
      }
    }
  }

  /** A node for the current record, which gives an instruction's line, column, scope and inlined call. */
  readLocation(): MetadataId {
    const { stream, words } = this;
    this.begin(Code.Location, 5);
    words.push(0);
    words.push(stream.next());
    words.push(stream.next());
    words.push(stream.next() - 1);
    words.push(stream.next());
    return (this.starts.length - 1) as MetadataId;
  }

  node(id: MetadataId): MetadataNode {
    const node = new MetadataNode();
    const code = this.code(id);
    if (code === Code.Location) {
      node.kind = 'DILocation';
      node.line = Math.max(this.word(id, 1), 0);
      node.column = Math.max(this.word(id, 2), 0);
      // Alone among references, this is not 1 too high.
      node.scope = this.id(this.word(id, 3), this.header(id, Header.Shift));
      node.inlinedAt = this.reference(id, 4);
    } else if (code === Code.Tuple || code === Code.DistinctTuple) {
      node.operands = Array.from({ length: this.header(id, Header.Length) }, (_, index) => this.operand(this.reference(id, index)));
    } else this.fill(node, id, LAYOUTS.get(code) ?? { kind: '' });
    return node;
  }

  operand(id: MetadataId): MetadataOperand {
    const code = this.code(id);
    if (code === Code.String) return byteString(this.texts[this.word(id, 0)].subarray(this.word(id, 1), this.word(id, 2)));
    if (code !== Code.Value) return id === NO_METADATA ? undefined : { node: id };
    return this.word(id, 1) < this.values.globalCount ? this.values.constant(this.word(id, 1), 0) : undefined;
  }

  private fill(node: MetadataNode, id: MetadataId, { kind, texts = {}, numbers = {}, nodes = {} }: Layout): void {
    node.kind = kind;
    for (const [field, index] of Object.entries(numbers)) node[field as NumberField] = Math.max(this.word(id, index), 0);
    for (const [field, index] of Object.entries(nodes)) node[field as NodeField] = this.reference(id, index);
    for (const [field, index] of Object.entries(texts)) {
      const text = this.operand(this.reference(id, index));
      if (typeof text === 'string') node[field as TextField] = text;
    }
  }

  private header(id: MetadataId, field: Header): number {
    return this.words.get(this.starts.get(id) + field);
  }

  private code(id: MetadataId): Code {
    return id === NO_METADATA ? Code.Other : this.header(id, Header.Code);
  }

  private word(id: MetadataId, index: number): number {
    return index < this.header(id, Header.Length) ? this.words.get(this.starts.get(id) + Header.Size + index) : 0;
  }

  private reference(id: MetadataId, index: number): MetadataId {
    return this.id(this.word(id, index) - 1, this.header(id, Header.Shift));
  }

  private begin(code: Code, length: number): void {
    this.starts.push(this.words.length);
    this.words.push(code);
    this.words.push(this.shift);
    this.words.push(length);
  }

  /** The record's blob holds the lengths of the strings, and then their characters. */
  private readStrings(): void {
    const { stream, words } = this;
    const blob = stream.blob;
    const count = stream.next();
    let start = stream.below(blob.length + 1);
    const lengths = new Stream(this.module.source, blob.subarray(0, start), 0);
    lengths.offset = stream.offset;
    const text = this.texts.push(blob) - 1;
    for (let i = 0; i < count; i++) {
      const length = lengths.variable(6);
      if (length < 0 || start + length > blob.length) throw stream.damaged('a string is cut short');
      this.begin(Code.String, 3);
      words.push(text);
      words.push(start);
      start += length;
      words.push(start);
    }
  }
}
