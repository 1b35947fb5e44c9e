import { once } from "node:events";
import { Worker } from "node:worker_threads";

const DEADLINE_MS = 3000;

export interface Job {
  readonly main: string;
  readonly includes: Readonly<Record<string, string>>;
  readonly values: object;
}

export type Rendered =
  { readonly text: string } | { readonly error: string } | { readonly runaway: string };

/** Renders templates in a thread, which is started for the first and stopped at a deadline. */
export class Renderer {
  readonly #workerFile: string;
  #worker: Worker | null = null;
  /** After one template has run away, no other is given the time to. */
  #runaway: Rendered | null = null;

  constructor(workerFile: string) {
    this.#workerFile = workerFile;
  }

  async render(job: Job): Promise<Rendered> {
    if (this.#runaway) return this.#runaway;
    if (!this.#worker) {
      this.#worker = new Worker(this.#workerFile, { stderr: true });
      await once(this.#worker, "message");
    }
    this.#worker.postMessage(job);
    const rendered = await once(this.#worker, "message", {
      signal: AbortSignal.timeout(DEADLINE_MS),
    }).then(
      ([message]) => message as Rendered,
      () => ({ runaway: `it takes more than ${DEADLINE_MS / 1000} s` }),
    );
    if ("runaway" in rendered) this.#runaway = rendered;
    return rendered;
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
  }
}
