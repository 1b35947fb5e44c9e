import type { Store } from "../../adapters/files/store.ts";
import type { Engine, Notice } from "../../kernel/engine.ts";
import type { Host } from "../../runtime/host.ts";
import type { Breakers, Meter } from "../../steps/limits.ts";

/** Runs of any other kind, such as a proof, are about this machine, and stay in its journal. */
const TRAVELS = ["change", "workflow", "queue", "loop", "generate"];

export interface Elsewhere {
  readonly engine: Engine;
  readonly store: Store;
  readonly meter: Meter;
  readonly breakers: Breakers;
  /** Hands over what has happened in a run since this machine last asked. */
  catchUp(run: string, write: (notice: Notice) => void): Promise<void>;
}

/** Gives null if the embedded engine is chosen after all. */
export type Lazy = () => Promise<Elsewhere | null>;

/** One engine over this machine's journal and the cluster. A run stays where it was started. */
export function routed(host: Host, elsewhere: Lazy): Engine {
  const listeners = new Set<(notice: Notice) => void>();
  const publish = (notice: Notice): void => {
    for (const listener of listeners) listener(notice);
  };
  host.subscribe(publish);
  let opened: Engine | undefined;
  const cluster = async (): Promise<Engine | undefined> => {
    const engine = (await elsewhere())?.engine;
    if (!opened) engine?.subscribe(publish);
    opened = engine;
    return engine;
  };
  const of = async (id: string): Promise<Engine> =>
    host.has(id) ? host : ((await cluster()) ?? host);
  return {
    start: async (run) => (TRAVELS.includes(run.kind) ? await of(run.id) : host).start(run),
    drive: async (id, options) => (await of(id)).drive(id, options),
    send: async (id, command, request) => (await of(id)).send(id, command, request),
    withRunHeld: async (id, work) => (await of(id)).withRunHeld(id, work),
    view: async (id) => (await of(id)).view(id),
    async list(filter = {}) {
      const { kind, idPrefix } = filter;
      const here = await host.list(filter);
      if ((kind && !TRAVELS.includes(kind)) || (idPrefix && host.has(idPrefix))) return here;
      const there = (await (await cluster())?.list(filter)) ?? [];
      return [...here, ...there].sort((a, b) => b.createdAt - a.createdAt);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    close() {
      host.close();
      opened?.close();
    },
  };
}

export function routedMeter(own: Meter, elsewhere: Lazy): Meter {
  const meter = async (): Promise<Meter> => (await elsewhere())?.meter ?? own;
  return {
    standing: async (run) => (await meter()).standing(run),
    record: async (turn, account, used) => (await meter()).record(turn, account, used),
    raise: async (run, raise) => (await meter()).raise(run, raise),
    byAccount: async (sinceMs, runs) => (await meter()).byAccount(sinceMs, runs),
    recordQuota: async (account, quota) => (await meter()).recordQuota(account, quota),
    quotas: async (account) => (await meter()).quotas(account),
  };
}

export function routedBreakers(own: Breakers, elsewhere: Lazy): Breakers {
  const breakers = async (): Promise<Breakers> => (await elsewhere())?.breakers ?? own;
  return {
    get: async (account) => (await breakers()).get(account),
    all: async () => (await breakers()).all(),
    trip: async (breaker) => (await breakers()).trip(breaker),
    lift: async (account) => (await breakers()).lift(account),
    begunAt: async (run) => (await own.begunAt(run)) || (await breakers()).begunAt(run),
  };
}
