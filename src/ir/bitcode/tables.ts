import type { Module } from '../module.ts';
import type { SyncScope } from '../opcodes.ts';
import type { Type } from '../types.ts';
import { TypeRules } from '../verify/type-rules.ts';
import { AttributeReader } from './attributes.ts';
import { MetadataTable } from './metadata.ts';
import type { Stream } from './stream.ts';
import { ValueTable } from './values.ts';

/** What a module's records refer to by number. */
export class Tables {
  readonly types: Type[] = [];
  readonly bundleTags: string[] = [];
  readonly syncScopes: SyncScope[] = [];
  readonly rules: TypeRules;
  readonly attributes: AttributeReader;
  readonly values: ValueTable;
  readonly metadata: MetadataTable;

  constructor(
    readonly stream: Stream,
    readonly module: Module,
  ) {
    this.rules = new TypeRules(module);
    this.attributes = new AttributeReader(stream, module.attributes, this.rules, this.types);
    this.values = new ValueTable(stream, module, this.rules, this.types);
    this.metadata = new MetadataTable(stream, module, this.values);
  }
}
