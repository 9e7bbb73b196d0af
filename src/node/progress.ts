/** Tells how many blocks a long run has done. */
import { isatty } from 'node:tty';
import { writeStandardError } from './files.ts';

const STANDARD_ERROR = 2;

/** On a terminal it is one line that changes. In a log it is a line now and then. */
export class Progress {
  kept = 0;
  private skipped = 0;
  private readonly isTerminal = isatty(STANDARD_ERROR);
  private readonly interval = this.isTerminal ? 250 : 10_000;
  private due = performance.now() + Math.max(this.interval, 1000);

  constructor(
    private readonly verb: string,
    private readonly every: number | undefined,
  ) {}

  add(isKept: boolean): void {
    if (isKept) this.kept++;
    else this.skipped++;
    if (this.every === undefined ? performance.now() < this.due : !isKept || this.kept % this.every !== 0) return;
    this.due = performance.now() + this.interval;
    writeStandardError(this.isTerminal && this.every === undefined ? `\r${this.counts()}` : `${this.counts()} so far\n`);
  }

  clear(): void {
    if (this.isTerminal) writeStandardError('\r\x1b[K');
  }

  finish(isInterrupted: boolean): void {
    writeStandardError(`${this.counts()}${isInterrupted ? ' before the interruption' : ''}\n`);
  }

  private counts(): string {
    return `${this.verb} ${this.kept} ${this.kept === 1 ? 'block' : 'blocks'}, skipped ${this.skipped}`;
  }
}
