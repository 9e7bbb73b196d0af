/** Keeps one of each constant list, dag, `bits`, code fragment and `Class<arguments>`. Two of these are equal only if they are the same. */
import { type Aggregate, areSame, hashOfText, isCode, isDag, itemsOf, type Node, namesOf, type Term } from './terms.ts';

const HASH_MASK = 0x3fffffff;

export class Constants {
  /** Open addressing, at most half full. */
  private slots = new Array<Node | undefined>(1 << 14).fill(undefined);
  private count = 0;

  intern<T extends Node>(constant: T): T {
    return (constant.result ?? this.findOrAdd(constant)) as T;
  }

  private findOrAdd(constant: Node): Node {
    let hash = isCode(constant) ? hashOfText(constant.a) : this.internAll(itemsOf(constant as Aggregate), constant.type.hash);
    if (isDag(constant)) hash = this.internAll(namesOf(constant), hash);
    const { slots } = this;
    const mask = slots.length - 1;
    let slot = hash & mask;
    for (let known = slots[slot]; known !== undefined; known = slots[slot]) {
      if (known.stamp === hash && known.type === constant.type && haveSameParts(known, constant)) {
        constant.result = known;
        return known;
      }
      slot = (slot + 1) & mask;
    }
    constant.stamp = hash;
    constant.result = constant;
    slots[slot] = constant;
    if (++this.count * 2 > mask) this.grow();
    return constant;
  }

  /** Interns the terms in place, and adds them to a hash. */
  private internAll(terms: Term[], start: number): number {
    let hash = start;
    for (let index = 0; index < terms.length; index++) {
      const term = terms[index];
      let own: number;
      if (typeof term === 'object') {
        const interned = this.intern(term);
        terms[index] = interned;
        own = interned.stamp;
      } else if (typeof term === 'boolean') own = term ? 1 : 0;
      else own = typeof term === 'number' && (term | 0) === term ? term : hashOfText(`${term}`);
      hash = Math.imul(hash ^ own, 0x2c9277b5) + 1;
      hash = (hash ^ (hash >> 15)) & HASH_MASK;
    }
    return hash;
  }

  private grow(): void {
    const slots = new Array<Node | undefined>(this.slots.length * 4).fill(undefined);
    const mask = slots.length - 1;
    for (const constant of this.slots) {
      if (constant === undefined) continue;
      let slot = constant.stamp & mask;
      while (slots[slot] !== undefined) slot = (slot + 1) & mask;
      slots[slot] = constant;
    }
    this.slots = slots;
  }
}

/** For constants of one type, whose parts are interned. */
function haveSameParts(one: Node, other: Node): boolean {
  if (isCode(one)) return one.a === other.a;
  if (isDag(one) && isDag(other) && !areSame(namesOf(one), namesOf(other))) return false;
  return areSame(itemsOf(one as Aggregate), itemsOf(other as Aggregate));
}
