import { grown } from './arrays.ts';
import { newTable } from './tables.ts';

/** A priority queue of integers. The highest priority comes out first, and of equal ones the lowest item. */
export class Heap<T extends number = number> {
  length = 0;
  private items = newTable(Int32Array);
  private priorities = newTable(Float64Array);

  push(item: T, priority: number): void {
    if (this.length === this.items.length) {
      this.items = grown(this.items, 0);
      this.priorities = grown(this.priorities, 0);
    }
    this.siftUp(this.length++, item, priority);
  }

  topPriority(): number {
    return this.priorities[0];
  }

  pop(): T {
    const { items, priorities } = this;
    const top = items[0];
    const length = --this.length;
    // The hole sinks to a leaf, and the last item rises from there: it usually belongs near the bottom.
    let hole = 0;
    for (let child = 1; child < length; child = hole * 2 + 1) {
      if (child + 1 < length && this.precedes(items[child + 1], priorities[child + 1], child)) child++;
      items[hole] = items[child];
      priorities[hole] = priorities[child];
      hole = child;
    }
    this.siftUp(hole, items[length], priorities[length]);
    return top as T;
  }

  private precedes(item: number, priority: number, index: number): boolean {
    return priority > this.priorities[index] || (priority === this.priorities[index] && item < this.items[index]);
  }

  private siftUp(from: number, item: number, priority: number): void {
    const { items, priorities } = this;
    let hole = from;
    for (let parent = (hole - 1) >> 1; hole > 0 && this.precedes(item, priority, parent); parent = (hole - 1) >> 1) {
      items[hole] = items[parent];
      priorities[hole] = priorities[parent];
      hole = parent;
    }
    items[hole] = item;
    priorities[hole] = priority;
  }
}
