import { readdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { readText, writeDurably } from "../files/durable.ts";

const DAY_MS = 86_400_000;

/**
 * By file, the runs of a check that are under way. Only this process's are waited for, which are all
 * of a queue's, because another process may be suspended for any time.
 */
const UNDER_WAY = new Map<string, Promise<unknown>>();

/** A long queue keeps an outcome for each entry, and would look through them all each time. */
const SWEPT_AT = new Map<string, number>();

interface Stored<Outcome> {
  readonly at: number;
  readonly run: string;
  readonly outcome: Outcome;
}

/**
 * What one check came to on one tree. A pass is remembered for a day, by every run. A failure may be
 * the machine's, and it excuses tests, so only the run that saw it remembers it.
 */
export class Remembered<Outcome> {
  readonly #file: string;
  readonly #context: Pick<EffectContext, "run" | "signal">;
  readonly #isPass: (outcome: Outcome) => boolean;

  constructor(
    file: string,
    context: Pick<EffectContext, "run" | "signal">,
    isPass: (outcome: Outcome) => boolean,
  ) {
    this.#file = file;
    this.#context = context;
    this.#isPass = isPass;
  }

  async recall(): Promise<Outcome | null> {
    const known = JSON.parse((await readText(this.#file)) ?? "null") as Stored<Outcome> | null;
    if (!known || Date.now() - known.at >= DAY_MS) return null;
    return this.#isPass(known.outcome) || known.run === this.#context.run ? known.outcome : null;
  }

  /** It waits for one run that is under way, and no more, so those that meet a failure do not take turns. */
  async recallOr(run: () => Promise<Outcome>): Promise<Outcome> {
    const earlier = UNDER_WAY.get(this.#file);
    const find = async (): Promise<Outcome> => (await this.recall()) ?? run();
    if (!earlier) return this.during(find);
    const known = await this.recall();
    if (known) return known;
    await settled(earlier, this.#context.signal);
    return find();
  }

  /** For work that may `keep` an outcome. Whoever wants that meanwhile waits for it. */
  during<T>(work: () => Promise<T>): Promise<T> {
    if (UNDER_WAY.has(this.#file)) return work();
    const working = work().finally(() => UNDER_WAY.delete(this.#file));
    UNDER_WAY.set(this.#file, working);
    return working;
  }

  async keep(outcome: Outcome): Promise<void> {
    const stored: Stored<Outcome> = { at: Date.now(), run: this.#context.run, outcome };
    await writeDurably(this.#file, JSON.stringify(stored));
    await forgetStale(dirname(this.#file));
  }
}

/** Waits for another's work, however that ends. */
async function settled(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  await new Promise<void>((resolve) => {
    const end = (): void => {
      signal.removeEventListener("abort", end);
      resolve();
    };
    signal.addEventListener("abort", end);
    work.then(end, end);
  });
  signal.throwIfAborted();
}

async function forgetStale(dir: string): Promise<void> {
  if (Date.now() - (SWEPT_AT.get(dir) ?? 0) < DAY_MS) return;
  SWEPT_AT.set(dir, Date.now());
  for (const name of await readdir(dir).catch(() => [])) {
    const stats = await stat(join(dir, name)).catch(() => null);
    if (stats && Date.now() - stats.mtimeMs > DAY_MS) await rm(join(dir, name), { force: true });
  }
}
