import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { decideStart } from "../kernel/decide-batch.ts";
import type {
  DriveOptions,
  Engine,
  Notice,
  RunFilter,
  RunListing,
  RunRecord,
} from "../kernel/engine.ts";
import { DroverError, InputError, requestReused } from "../kernel/errors.ts";
import type { Command, Machine } from "../kernel/machine.ts";
import { remedy } from "../kernel/remedy.ts";
import type { Reach } from "../kernel/roster.ts";
import { type Run, type Summary, summarize } from "../kernel/run.ts";
import { Children } from "./children.ts";
import type { Database } from "./database.ts";
import type { FaultHook } from "./fault-injection.ts";
import { livePid, ownIdentity } from "./identity.ts";
import { Inbox } from "./inbox.ts";
import { Journal, type NewRun, takenOver } from "./journal.ts";
import { machineFor, Replay } from "./replay.ts";
import { Resources } from "./resources.ts";
import { RunLoop, type Services } from "./run-loop.ts";
import { HANDOVER_MS, type Lease, type RunRow, RunTable, toListing } from "./run-table.ts";

export interface HostOptions {
  readonly database: Database;
  /** Names this build of the machines. State that another build cached is not trusted. */
  readonly build: string;
  /** A list needs none of them and a run only its own, so a caller may have each loaded on first use. */
  readonly machines: readonly Machine[] | ((kind: string) => Promise<Machine> | undefined);
  /** The kinds of run that a list leaves out, unless it asks for that kind. */
  readonly unlisted?: readonly string[];
  /** This process finds a runner for each run that it sets going, as a server does. */
  readonly handsOver?: boolean;
  handler: Services["handler"];
  /** Ends whatever a dead owner of the run left running. */
  reclaim?(run: string): Promise<void>;
  readonly faultPoint?: FaultHook;
  now?(): number;
  redact?(text: string): string;
}

/** Past this many events, a snapshot is the nearer start. */
const CARRIED_EVENTS = 500;
const REPLY_POLL_MS = 25;
const REPLY_TIMEOUT_MS = 30_000;

const reachOf = ({ skipTimers }: DriveOptions): Reach => (skipTimers ? "work" : "all");

/** The embedded engine: runs live in one SQLite file, and any process that opens it can own one. */
export class Host implements Engine {
  readonly #options: HostOptions;
  readonly #runs: RunTable;
  readonly #services: Services;
  readonly #loops = new Set<RunLoop>();
  readonly #listeners = new Set<(notice: Notice) => void>();
  readonly #machines: Machine[];
  #lastRead: { seq: number; run: Run } | null = null;
  #stopListening: (() => void) | null = null;

  constructor(options: HostOptions) {
    const { database, build, handler, faultPoint = () => {}, now = Date.now } = options;
    const inbox = new Inbox(database);
    this.#options = options;
    this.#machines = typeof options.machines === "function" ? [] : [...options.machines];
    this.#runs = new RunTable(database);
    this.#services = {
      build,
      handler,
      faultPoint,
      now,
      redact: options.redact ?? ((text) => text),
      inbox,
      journal: new Journal(database, inbox),
      resources: new Resources(database),
      publish: (notice) => {
        for (const listener of this.#listeners) listener(notice);
      },
      children: new Children(this.#runs, {
        create: (request, parent) => this.#create(request, parent),
        tryDrive: (id, options) => this.#tryDrive(id, reachOf(options), options),
        send: (id, command) => this.send(id, command),
      }),
    };
  }

  async start(request: { id: string; kind: string; params: unknown }): Promise<void> {
    await this.#create(request, null);
  }

  async drive(id: string, options: DriveOptions = {}): Promise<void> {
    if (!(await this.#tryDrive(id, reachOf(options), options))) throw this.#owned(id);
  }

  async send(id: string, command: Command, request: string = randomUUID()): Promise<void> {
    const { inbox } = this.#services;
    // A run that cannot be read is refused before anything is written to it.
    this.#state(await this.#row(id));
    inbox.post({ request, run: id, command });
    this.#wakeLoops();
    for (const deadline = Date.now() + REPLY_TIMEOUT_MS; Date.now() < deadline; ) {
      const reply = inbox.reply(request);
      if (reply?.refused) throw InputError.from(reply.refused);
      if (reply) return;
      if (!(await this.#tryDrive(id, "none", {}))) await sleep(REPLY_POLL_MS);
    }
    throw new DroverError(
      "owner_silent",
      `The process that runs ${id} is not answering; it may be suspended. Your command is saved and applies when it wakes.`,
      { remedies: [remedy("Take it over", "take_over_run", { id })] },
    );
  }

  async withRunHeld<T>(id: string, work: () => Promise<T>): Promise<T> {
    const lease = this.#runs.claim(id);
    if (!lease) throw this.#owned(id);
    return this.#owning(lease, work);
  }

  async view(id: string): Promise<RunRecord> {
    const row = await this.#row(id);
    const replay = this.#replay(row);
    const run = this.#state(row);
    const listing = this.#listing(row, summarize(this.#machine(row), run));
    return listing ? { ...listing, run, newestEvents: () => replay.newestEvents() } : this.view(id);
  }

  async list(filter: RunFilter = {}): Promise<RunListing[]> {
    const listed = (row: RunRow): RunListing =>
      this.#listing(row) ?? listed(this.#runs.get(row.id));
    return this.#runs.list(filter, this.#options.unlisted).map(listed);
  }

  has(id: string): boolean {
    return this.#runs.find(id) !== undefined;
  }

  subscribe(listener: (notice: Notice) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  close(): void {
    this.#options.database.close();
  }

  /** Null if the row is out of date: its process may have gone only because its part was done. */
  #listing(row: RunRow, summary?: Summary): RunListing | null {
    const listing = toListing(row, summary, () => this.#isExpected(row));
    if (listing.summary.reason?.code !== "interrupted") return listing;
    const { seq, epoch } = this.#runs.find(row.id) ?? row;
    return seq === row.seq && epoch === row.epoch ? listing : null;
  }

  /** A command that only sent it something knows that it will not run it, and must say so. */
  #isExpected({ sender, updated_at }: RunRow): boolean {
    if (this.#services.now() - updated_at >= HANDOVER_MS) return false;
    return sender === ownIdentity() ? Boolean(this.#options.handsOver) : livePid(sender) !== null;
  }

  async #create(
    request: { id: string; kind: string; params: unknown },
    parent: NewRun["parent"],
  ): Promise<void> {
    const { id, kind, params } = request;
    await this.#load(kind);
    const { journal, now, faultPoint, publish } = this.#services;
    const machine = this.#machine(request);
    const at = now();
    const { events, run } = decideStart(machine, id, params, at);
    const summary = summarize(machine, run);

    if (journal.create({ id, kind, parent, at, format: machine.format, events, summary })) {
      faultPoint("run.created", id);
      publish({ type: "events", run: id, at, events, summary });
    } else {
      const row = await this.#row(id);
      const earlier = JSON.stringify([row.kind, this.#replay(row).started()]);
      if (earlier !== JSON.stringify([kind, events[0]])) throw requestReused(id);
    }
  }

  /** Returns false if a live process owns the run. */
  async #tryDrive(id: string, reach: Reach, options: DriveOptions): Promise<boolean> {
    const { signal, command, force = false } = options;
    const seen = await this.#row(id);
    if (!force && livePid(seen.owner) !== null) return false;
    let run = this.#state(seen);
    const lease = this.#runs.claim(id, { force, runs: reach !== "none" });
    if (!lease) return false;

    await this.#owning(lease, async () => {
      if (lease.row.seq !== seen.seq) run = this.#state(lease.row);
      const loop = new RunLoop(this.#services, this.#machine(seen), lease, run);
      const stop = (): void => loop.stop();
      if (signal?.aborted) stop();
      signal?.addEventListener("abort", stop);
      this.#loops.add(loop);
      this.#stopListening ??= this.#services.inbox.listen(() => this.#wakeLoops());
      try {
        await loop.drive(reach, command);
        this.#services.faultPoint("run.releasing", id);
      } finally {
        signal?.removeEventListener("abort", stop);
        this.#loops.delete(loop);
        if (this.#loops.size === 0) {
          this.#stopListening?.();
          this.#stopListening = null;
        }
      }
    });
    return true;
  }

  async #owning<T>(lease: Lease, work: () => Promise<T>): Promise<T> {
    try {
      if (lease.seized) await this.#options.reclaim?.(lease.row.id);
      return await work();
    } finally {
      this.#runs.release(lease);
    }
  }

  #wakeLoops(): void {
    for (const loop of this.#loops) {
      try {
        if (!this.#runs.holds(loop.lease)) throw takenOver(loop.lease.row.id);
        loop.readInbox();
        loop.stirChildren();
      } catch (error) {
        loop.fail(error);
      }
    }
  }

  /** Gives whether that added a machine. */
  async #load(kind: string): Promise<boolean> {
    const { machines } = this.#options;
    const isKnown = (): boolean => this.#machines.some((it) => it.kind === kind);
    const machine = typeof machines === "function" && !isKnown() && (await machines(kind));
    if (machine && !isKnown()) this.#machines.push(machine);
    return Boolean(machine);
  }

  /** A run's row, read once its machine is loaded. */
  async #row(id: string): Promise<RunRow> {
    const row = this.#runs.get(id);
    return (await this.#load(row.kind)) ? this.#runs.get(id) : row;
  }

  #machine(run: { id: string; kind: string }): Machine {
    return machineFor(this.#machines, run);
  }

  /** A command reads its run several times, so the last reading is carried on from. */
  #state(row: RunRow): Run {
    const last = this.#lastRead;
    const ahead = last?.run.id === row.id ? row.seq - last.seq : -1;
    const known = last && ahead >= 0 && ahead <= CARRIED_EVENTS ? last : undefined;
    const run = this.#replay(row).state(this.#options.build, known);
    this.#lastRead = { seq: row.seq, run };
    return run;
  }

  #replay(row: RunRow): Replay {
    return new Replay(this.#options.database, this.#machine(row), row);
  }

  #owned(id: string): InputError {
    return new InputError(
      "run_owned",
      `Run ${id} is being run by process ${livePid(this.#runs.get(id).owner)}.`,
      {
        remedies: [
          remedy("Follow it", "follow_run", { id }),
          remedy("Take it over", "take_over_run", { id }),
        ],
      },
    );
  }
}
