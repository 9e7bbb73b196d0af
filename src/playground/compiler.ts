/** The page's end of the worker. Only the latest request is answered, and one that takes long gives way to the next. */
import type { Answer } from './messages.ts';
import type { State } from './state.ts';

/** A new worker is cold, so an old one gets this long to finish. */
const PATIENCE_MS = 3000;

export class Compiler {
  private worker: Worker | undefined;
  private isBusy = false;
  private isWanted = false;
  private waiting: State | undefined;
  private deadline = 0;

  constructor(
    private readonly show: (answer: Answer) => void,
    private readonly fail: () => void,
  ) {}

  /** The state has changed, so no answer is shown until the next request's. */
  withdraw(): void {
    this.isWanted = false;
  }

  request(state: State): void {
    this.isWanted = true;
    if (!this.isBusy) {
      this.send(state);
      return;
    }
    if (!this.waiting) this.deadline = window.setTimeout(() => this.restart(), PATIENCE_MS);
    this.waiting = state;
  }

  private send(state: State): void {
    window.clearTimeout(this.deadline);
    this.waiting = undefined;
    this.isBusy = true;
    this.worker ??= this.start();
    this.worker.postMessage(state);
  }

  private start(): Worker {
    const worker = new Worker('worker.js');
    worker.addEventListener('message', ({ data }: MessageEvent<Answer>) => {
      this.isBusy = false;
      if (this.waiting) this.send(this.waiting);
      else if (this.isWanted) this.show(data);
    });
    worker.addEventListener('error', () => {
      this.restart();
      this.fail();
    });
    return worker;
  }

  private restart(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.isBusy = false;
    if (this.waiting) this.send(this.waiting);
  }
}
