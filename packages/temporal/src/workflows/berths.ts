import {
  CancellationScope,
  condition,
  patched,
  proxyActivities,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { Berth, Card, Order } from "../../../../src/runtime/cluster/contract.ts";
import {
  type Activities,
  claimsQueue,
  type Finding,
  findBerth,
  tellBerth,
  workerQueue,
} from "../protocol.ts";
import type { Fullness } from "./fullness.ts";

const QUICK_MS = 30_000;

/** Says on which worker a run's effects are performed. */
export interface Berths {
  /** The berth, if it can be had without waiting. */
  atOnce(): Berth | null;
  /** Waits for a worker with room, if the run has none. */
  find(): Promise<Berth>;
  /** Gives false if the run has moved on since, so that the attempt's work is not in its folders. */
  tell(finding: Finding): Promise<boolean>;
}

/** A run keeps its worker until that is lost or leaves. */
export class OwnBerths implements Berths {
  berth: Berth;
  #lost: "silent" | "gone" | null;
  #isClaiming = false;
  #isTaken: boolean;
  #removals = 0;
  readonly #card: Card;
  readonly #lostAfterMs: number;

  constructor(card: Card, berth: Berth, lostAfterMs: number, fullness: Fullness) {
    this.berth = berth;
    this.#lost = berth.worker === null ? "gone" : null;
    this.#isTaken = berth.worker !== null;
    this.#card = card;
    this.#lostAfterMs = lostAfterMs;
    setHandler(findBerth, () => {
      fullness.countUpdate();
      return this.find();
    });
    setHandler(tellBerth, (finding) => {
      fullness.countUpdate();
      return this.tell(finding);
    });
  }

  atOnce(): Berth | null {
    this.#isTaken = true;
    return this.#lost ? null : this.berth;
  }

  async find(): Promise<Berth> {
    // Other attempts may wait for the same claim, so it outlasts the one that made it.
    if (this.#lost && !this.#isClaiming) void CancellationScope.nonCancellable(() => this.#claim());
    this.#isTaken = true;
    await condition(() => !this.#isClaiming);
    return this.berth;
  }

  async tell(finding: Finding): Promise<boolean> {
    if (finding.tenure !== this.berth.tenure) return false;
    if ("lost" in finding) {
      if (this.#lost !== "gone") this.#lost = finding.lost;
    } else if (finding.handover && finding.handover.serial > (this.berth.handover?.serial ?? -1)) {
      this.berth = { ...this.berth, handover: finding.handover };
    }
    return true;
  }

  edit(files: NonNullable<Order["edits"]>): void {
    const { edits } = this.berth;
    const serial = Math.max(0, ...Object.values(edits).map((it) => it.serial)) + 1;
    const added = Object.entries(files).map(([path, hash]) => [path, { hash, serial }]);
    this.berth = { ...this.berth, edits: { ...edits, ...Object.fromEntries(added) } };
  }

  /** Makes room on the worker. One that is not there to hear it has no room to make. */
  release(hasEnded: boolean): void {
    const { worker } = this.berth;
    if (worker === null || !(this.#isTaken || hasEnded)) return;
    this.#isTaken = false;
    const counted = Number(hasEnded && patched("renew-after-release"));
    this.#removals += counted;
    void this.#on(worker)
      .release(this.#card, hasEnded)
      .catch(() => {})
      .then(() => {
        this.#removals -= counted;
      });
  }

  /** Continuing as new would drop that activity, and nothing would ask for it again. */
  get isBeingRemoved(): boolean {
    return this.#removals > 0;
  }

  async #claim(): Promise<void> {
    this.#isClaiming = true;
    const { id } = this.#card;
    const last = this.berth.worker;
    const anywhere = proxyActivities<Activities>({
      taskQueue: claimsQueue(workflowInfo().taskQueue),
      startToCloseTimeout: Math.min(QUICK_MS, this.#lostAfterMs),
      retry: { maximumInterval: 1000 },
    });
    let worker: string | null = null;
    if (last !== null && this.#lost === "silent")
      worker = await this.#on(last)
        .claim(id)
        .catch(() => null);
    while (worker === null) worker = await anywhere.claim(id);
    const tenure = this.berth.tenure + Number(worker !== last);
    this.berth = { ...this.berth, worker, tenure };
    this.#lost = null;
    this.#isClaiming = false;
  }

  #on(worker: string): Activities {
    return proxyActivities<Activities>({
      taskQueue: workerQueue(workflowInfo().taskQueue, worker),
      scheduleToStartTimeout: this.#lostAfterMs,
      startToCloseTimeout: Math.min(QUICK_MS, this.#lostAfterMs),
      retry: { maximumAttempts: 1 },
    });
  }
}

/** A child run works in its root's folders, so it goes wherever that does. */
export function rootBerths({ root }: Card, lostAfterMs: number): Berths {
  const activities = proxyActivities<Activities>({
    startToCloseTimeout: "1 day",
    heartbeatTimeout: lostAfterMs,
    retry: { maximumInterval: 5000 },
  });
  return {
    atOnce: () => null,
    find: () => activities.findBerth(root),
    tell: (finding) => CancellationScope.nonCancellable(() => activities.tellBerth(root, finding)),
  };
}
