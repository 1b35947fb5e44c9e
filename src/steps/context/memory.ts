import { own } from "../../kernel/record.ts";

/** Who holds a conversation. A session continues only under the same four. */
export interface Speaker {
  readonly provider: string;
  readonly account: string;
  /** As requested. Null leaves the choice to the agent program. */
  readonly model: string | null;
  readonly effort: string | null;
}

/** One conversation with an agent program. */
export interface Session extends Speaker {
  readonly id: string;
  /** What the driver must know to continue it, such as the totals that it has already counted. */
  readonly carry: Readonly<Record<string, string | number>>;
}

/** A step's latest visit, as later steps are told of it. */
export interface Digest {
  /** Counts up through the run. */
  readonly serial: number;
  readonly name: string;
  readonly visit: number;
  readonly outcome: string;
  readonly summary: string;
  // The rest are for preambles that go into detail. Each is already clipped.
  readonly script?: string;
  readonly output?: string;
  readonly reply?: string;
  /** What each branch of a fan-out came to. */
  readonly results?: string;
  /** The context values that it set, a line each. */
  readonly updates?: string;
}

/** A named line of conversation that steps return to. */
interface Thread {
  readonly session: Session | null;
  /** The serial of the last digest that its session knows of. */
  readonly heard: number;
}

/** What a run keeps in order to brief agents. It grows with step names, never with visits. */
export interface Memory {
  readonly serial: number;
  readonly latest: Readonly<Record<string, Digest>>;
  readonly threads: Readonly<Record<string, Thread>>;
}

export const EMPTY_MEMORY: Memory = { serial: 0, latest: {}, threads: {} };

/** Records a finished step. Its own thread, if it had one, needs no telling. */
export function remember(
  memory: Memory,
  step: Omit<Digest, "serial">,
  thread: string | null,
): Memory {
  const serial = memory.serial + 1;
  const latest = { ...memory.latest, [step.name]: { ...step, serial } };
  const its = thread === null ? undefined : own(memory.threads, thread);
  if (thread === null || !its) return { ...memory, serial, latest };
  return { serial, latest, threads: { ...memory.threads, [thread]: { ...its, heard: serial } } };
}

/** Ties a thread to its session, or with null records that the session is lost. */
export function bindSession(memory: Memory, thread: string, session: Session | null): Memory {
  const heard = own(memory.threads, thread)?.heard ?? 0;
  return { ...memory, threads: { ...memory.threads, [thread]: { session, heard } } };
}

/** Oldest first. */
export function digests(memory: Memory): Digest[] {
  return Object.values(memory.latest).sort((a, b) => a.serial - b.serial);
}
