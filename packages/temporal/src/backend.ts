import { setTimeout as sleep } from "node:timers/promises";
import {
  Client,
  Connection,
  type ConnectionOptions,
  isGrpcServiceError,
  WithStartWorkflowOperation,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
} from "@temporalio/client";
import type { RunFilter } from "../../../src/kernel/engine.ts";
import type {
  Backend,
  Claim,
  Connect,
  Duties,
  News,
  Order,
  Posted,
  Reading,
  Reply,
  Settings,
} from "../../../src/runtime/cluster/contract.ts";
import { eventsOf, newsIn, readingFrom, tallyFrom } from "./history.ts";
import {
  askRun,
  type Carried,
  claimResource,
  MEMO,
  postToRun,
  readHolders,
  readRun,
  readTally,
  type Tally,
  workflowId,
  writeTally,
} from "./protocol.ts";
import { withAttributes } from "./register.ts";
import { attributesOf, conditionsFor } from "./search.ts";

const GRPC = { notFound: 5 };

/** After a worker has not answered in this long, the history is read in its place, for a while. */
const QUERY_MS = 1500;
const ASK_MS = 5000;
const WITHOUT_WORKERS_MS = 10_000;

const CONNECT_MS = 5000;
const CLAIM_MS = 60_000;
const RECONNECT_MS = 1000;

export const connect: Connect = (settings, failed) => new Temporal(settings, failed);

function connectionOptions({
  address,
  apiKey,
  tls,
}: Settings): Pick<ConnectionOptions, "address" | "tls"> & { apiKey?: string } {
  const { ca, cert, key } = tls ?? {};
  const clientCertPair = cert && key ? { crt: cert, key } : undefined;
  return { address, apiKey, tls: tls ? { serverRootCACertificate: ca, clientCertPair } : false };
}

function clientOf(settings: Settings): Client {
  const connection = Connection.lazy({
    ...connectionOptions(settings),
    connectTimeout: CONNECT_MS,
  });
  return new Client({ connection, namespace: settings.namespace });
}

class Temporal implements Backend {
  readonly #settings: Settings;
  readonly #failed: (cause: unknown) => Error;
  #client: Client;
  #unansweredAt = 0;

  constructor(settings: Settings, failed: (cause: unknown) => Error) {
    this.#settings = settings;
    this.#failed = failed;
    this.#client = clientOf(settings);
  }

  async check(): Promise<void> {
    await this.list({ idPrefix: "none", kind: "none", repo: "none", open: true, updatedSince: 1 });
  }

  start({ card, commit, summary, handover }: Parameters<Backend["start"]>[0]): Promise<boolean> {
    const { taskQueue, lostAfterMs } = this.#settings;
    const { origin: _origin, ...named } = card;
    const posted: Posted = {
      ...{ ...named, stamp: 0, updatedAt: commit.at, summary, handover },
      ...{ children: [], tending: [], pid: null, onClock: false, heard: [] },
    };
    const carried: Carried = {
      ...{ card, posted, lostAfterMs, reach: "none", story: { archive: null, commits: [commit] } },
      berth: { worker: null, tenure: 0, handover, edits: {} },
      ...{ begunIn: {}, answered: [], unended: [], toResume: [] },
    };
    return this.#call(async () => {
      try {
        await withAttributes(this.#client, () =>
          this.#client.workflow.start("run", {
            ...{ taskQueue, workflowId: this.#id("run", card.id), args: [carried] },
            memo: { [MEMO]: posted },
            typedSearchAttributes: attributesOf(posted),
            workflowIdReusePolicy: "REJECT_DUPLICATE",
          }),
        );
        return true;
      } catch (error) {
        if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
        throw error;
      }
    });
  }

  read(id: string): Promise<Reading | null> {
    return this.#look(this.#id("run", id), readRun.name, readingFrom);
  }

  async posted(id: string): Promise<Posted | null> {
    const handle = this.#client.workflow.getHandle(this.#id("run", id));
    const described = await this.#call(() => orNull(handle.describe()));
    return (described?.memo?.[MEMO] as Posted | undefined) ?? null;
  }

  async list(filter: RunFilter): Promise<Posted[]> {
    const found = await this.#running("run", filter.idPrefix ?? "", conditionsFor(filter));
    // One that is just continuing as new can be listed twice.
    const posted = found
      .map(({ memo }) => memo?.[MEMO] as Posted)
      .sort((a, b) => a.stamp - b.stamp);
    return [...new Map(posted.map((it) => [it.id, it])).values()];
  }

  async ask(id: string, order: Order): Promise<Reply | null> {
    const handle = this.#client.workflow.getHandle(this.#id("run", id));
    return this.#fromWorker(ASK_MS, () => handle.executeUpdate(askRun, { args: [order] }));
  }

  post(id: string, order: Order): Promise<void> {
    const handle = this.#client.workflow.getHandle(this.#id("run", id));
    return this.#call(() => handle.signal(postToRun, order));
  }

  async *follow(
    id: string,
    execution: string,
    signal: AbortSignal,
    patienceMs: number,
  ): AsyncIterable<News> {
    let at = { runId: execution, seen: 0 };
    let brokenAt: number | null = null;
    while (!signal.aborted) {
      const { runId } = at;
      try {
        const workflowId = this.#id("run", id);
        for await (const event of eventsOf(this.#client, { workflowId, runId }, signal)) {
          brokenAt = null;
          if (Number(event.eventId) <= at.seen) continue;
          const next = event.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
          at = next ? { runId: next, seen: 0 } : { runId, seen: Number(event.eventId) };
          yield* newsIn(event);
        }
      } catch (error) {
        if (signal.aborted) return;
        brokenAt ??= Date.now();
        if (isNotFound(error) || Date.now() - brokenAt > patienceMs) throw this.#failed(error);
        // The run goes on through a break in the network, and so does following it.
        await sleep(RECONNECT_MS, null, { signal }).catch(() => {});
        continue;
      }
      if (at.runId === runId) throw this.#failed(`the workflow of run ${id} was terminated`);
    }
  }

  claim(resource: string, claim: Claim): Promise<readonly string[]> {
    const startWorkflowOperation = new WithStartWorkflowOperation("resource", {
      workflowId: this.#id("resource", resource),
      taskQueue: this.#settings.taskQueue,
      args: [{ tickets: [], leases: [] }],
      workflowIdConflictPolicy: "USE_EXISTING",
    });
    const options = { args: [claim] as [Claim], startWorkflowOperation };
    return this.#call(() =>
      this.#within(CLAIM_MS, () =>
        this.#client.workflow.executeUpdateWithStart(claimResource, options),
      ),
    );
  }

  holders(resource: string): Promise<readonly string[]> {
    const handle = this.#client.workflow.getHandle(this.#id("resource", resource));
    return this.#call(() => this.#within(ASK_MS, () => handle.query(readHolders)));
  }

  async writeTally(name: string, entries: Tally): Promise<void> {
    await this.#call(() =>
      this.#client.workflow.signalWithStart("tally", {
        workflowId: this.#id("tally", name),
        taskQueue: this.#settings.taskQueue,
        ...{ args: [{}], signal: writeTally, signalArgs: [entries] },
      }),
    );
  }

  async readTally(name: string): Promise<Tally> {
    return (await this.#look(this.#id("tally", name), readTally.name, tallyFrom)) ?? {};
  }

  async tallies(prefix: string): Promise<string[]> {
    const found = await this.#running("tally", prefix);
    return found.map((it) => it.workflowId.slice(this.#id("tally", "").length));
  }

  async serve(duties: Duties): Promise<void> {
    // A worker would say what is wrong in worse words.
    await this.check();
    const { serve } = await import("./worker.ts");
    const connection = connectionOptions(this.#settings);
    return this.#call(() => serve(this.#client, { ...this.#settings, connection }, duties));
  }

  close(): Promise<void> {
    return this.#client.connection.close();
  }

  #id(type: Parameters<typeof workflowId>[1], name: string): string {
    return workflowId(this.#settings.taskQueue, type, name);
  }

  #running(
    type: "run" | "tally",
    prefix: string,
    conditions: readonly string[] = [],
  ): Promise<{ workflowId: string; memo?: Record<string, unknown> }[]> {
    const named = `WorkflowId STARTS_WITH "${this.#id(type, prefix)}"`;
    const query = [named, 'ExecutionStatus = "Running"', ...conditions].join(" AND ");
    return this.#call(() =>
      withAttributes(this.#client, async () => {
        const found = [];
        for await (const it of this.#client.workflow.list({ query })) found.push(it);
        return found;
      }),
    );
  }

  /** Queries a workflow, or with no worker to answer reads its history. Null if there is none. */
  async #look<T>(
    workflowId: string,
    query: string,
    fromHistory: (events: ReturnType<typeof eventsOf>) => Promise<T>,
  ): Promise<T | null> {
    const handle = this.#client.workflow.getHandle(workflowId);
    const answer = await this.#fromWorker(QUERY_MS, async () => ({
      value: await orNull(handle.query<T>(query)),
    }));
    if (answer) return answer.value;
    return this.#call(() => orNull(fromHistory(eventsOf(this.#client, { workflowId }))));
  }

  /** Null on any failure: the caller's other way needs only the server, and says if that is away. */
  async #fromWorker<T>(withinMs: number, ask: () => Promise<T>): Promise<T | null> {
    if (Date.now() - this.#unansweredAt < WITHOUT_WORKERS_MS) return null;
    await this.#connected();
    return this.#within(withinMs, ask).catch(() => {
      this.#unansweredAt = Date.now();
      return null;
    });
  }

  #within<T>(ms: number, work: () => Promise<T>): Promise<T> {
    return this.#client.withAbortSignal(AbortSignal.timeout(ms), work);
  }

  async #call<T>(work: () => Promise<T>): Promise<T> {
    await this.#connected();
    try {
      return await work();
    } catch (error) {
      throw this.#failed(error);
    }
  }

  /** A connection that fails at its first try never tries again, so it is replaced. */
  async #connected(): Promise<void> {
    const { connection } = this.#client;
    try {
      await connection.ensureConnected();
    } catch (error) {
      if (this.#client.connection === connection) this.#client = clientOf(this.#settings);
      await connection.close();
      throw this.#failed(error);
    }
  }
}

function isNotFound(error: unknown): boolean {
  if (error instanceof WorkflowNotFoundError) return true;
  const isMissing = isGrpcServiceError(error) && error.code === GRPC.notFound;
  return isMissing && !/^namespace /i.test(error.details);
}

function orNull<T>(asked: Promise<T>): Promise<T | null> {
  return asked.catch((error: unknown) => {
    if (isNotFound(error)) return null;
    throw error;
  });
}
