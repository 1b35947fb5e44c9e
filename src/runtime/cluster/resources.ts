import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Need } from "../../kernel/effect.ts";
import type { Resources } from "../resources.ts";
import type { Backend } from "./contract.ts";

const POLL_MS = 250;

/** A repository's lock and a port mean something on one machine only. */
const LOCAL = /^(git|port):/;

type Holding = Pick<Resources, "holding" | "ifFree">;

/** What spans workers. Each resource is a workflow, and a ticket ends when its worker falls silent. */
export class ClusterResources implements Holding {
  readonly #backend: Backend;
  readonly #local: Holding;
  readonly #leaseMs: number;
  readonly #lines = new Map<string, Line>();

  constructor(backend: Backend, local: Holding, leaseMs: number) {
    this.#backend = backend;
    this.#local = local;
    this.#leaseMs = leaseMs;
  }

  async holding<T>(
    need: Need,
    options: Parameters<Holding["holding"]>[1],
    work: () => Promise<T>,
  ): Promise<T> {
    if (LOCAL.test(need.resource)) return this.#local.holding(need, options, work);
    const { signal, onWait } = options;
    const line = this.#line(need.resource);
    return line.withTicket(need.capacity, async (ticket, isHeld) => {
      if (!isHeld) {
        await onWait?.(true);
        do await sleep(POLL_MS, null, { signal });
        while (!(await line.holders()).includes(ticket));
        await onWait?.(false);
      }
      return work();
    });
  }

  ifFree<T>(resource: string, run: string | null, work: () => Promise<T>): Promise<T | null> {
    if (LOCAL.test(resource)) return this.#local.ifFree(resource, run, work);
    return this.#line(resource).withTicket(1, async (_, isHeld) => (isHeld ? work() : null));
  }

  #line(resource: string): Line {
    const line = this.#lines.get(resource) ?? new Line(this.#backend, resource, this.#leaseMs);
    this.#lines.set(resource, line);
    return line;
  }
}

/** This process's tickets for one resource. They are claimed and renewed together, in one call. */
class Line {
  readonly #backend: Backend;
  readonly #resource: string;
  readonly #leaseMs: number;
  readonly #owner = randomUUID();
  readonly #tickets = new Map<string, number>();
  #serial = 0;
  #sent: Promise<unknown> = Promise.resolve();
  #next: Promise<readonly string[]> | null = null;
  #looked: { at: number; holders: Promise<readonly string[]> } | null = null;
  #renewal: NodeJS.Timeout | undefined;

  constructor(backend: Backend, resource: string, leaseMs: number) {
    this.#backend = backend;
    this.#resource = resource;
    this.#leaseMs = leaseMs;
  }

  async withTicket<T>(
    capacity: number,
    work: (ticket: string, isHeld: boolean) => Promise<T>,
  ): Promise<T> {
    const ticket = randomUUID().slice(0, 13);
    this.#tickets.set(ticket, capacity);
    try {
      return await work(ticket, (await this.#claim()).includes(ticket));
    } finally {
      this.#tickets.delete(ticket);
      // If this is not heard, the ticket goes with the next claim or with the lease.
      await this.#claim().catch(() => {});
    }
  }

  /** All who wait here share one look. One that fails is as good as a "not yet". */
  holders(): Promise<readonly string[]> {
    if (!this.#looked || Date.now() - this.#looked.at >= POLL_MS) {
      const holders = this.#backend.holders(this.#resource).catch(() => []);
      this.#looked = { at: Date.now(), holders };
    }
    return this.#looked.holders;
  }

  #claim(): Promise<readonly string[]> {
    this.#next ??= this.#sent.then(() => {
      this.#next = null;
      const tickets = [...this.#tickets].map(([id, capacity]) => ({ id, capacity }));
      const leaseMs = this.#leaseMs;
      clearTimeout(this.#renewal);
      if (tickets.length > 0)
        this.#renewal = setTimeout(() => this.#claim().catch(() => {}), leaseMs / 3).unref();
      const claim = { owner: this.#owner, serial: ++this.#serial, tickets, leaseMs };
      return this.#backend.claim(this.#resource, claim);
    });
    this.#sent = this.#next.catch(() => {});
    return this.#next;
  }
}
