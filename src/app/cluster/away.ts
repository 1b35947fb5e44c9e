import { Receipt, type World } from "../../adapters/files/world.ts";
import { fetchCommit } from "../../adapters/git/brought.ts";
import { Git } from "../../adapters/git/git.ts";
import { setRefs } from "../../adapters/handover/commit-store.ts";
import type { Origin } from "../../adapters/handover/manifest.ts";
import type { WorkerFolders } from "../../adapters/handover/worker-folders.ts";
import { contextWith, type Handler, type HandlerOf } from "../../kernel/effect.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { Backend } from "../../runtime/cluster/contract.ts";
import { type AgentReport, type AgentResult, agentTurn, WORKER_LOST } from "../../steps/agent.ts";
import { mergeChange } from "../../steps/ship.ts";
import { refoot } from "../../steps/starting-point.ts";
import { createWorktree, resolveBase, runHook } from "../../steps/workspace.ts";

// How a few effects differ when they are performed away from the person's own machine.

export interface Away {
  readonly world: World;
  readonly backend: Backend;
  readonly worker: string;
  readonly origin: Origin;
  readonly workerFolders: WorkerFolders;
  /** An earlier attempt may have begun on a worker whose receipts are gone. */
  readonly wasBegunElsewhere: boolean;
  /** Those of the kinds' own effects that are not safe to do twice. */
  readonly unrepeatable: readonly string[];
}

export function performedAway(kind: string, usual: Handler, away: Away): Handler {
  const changed: Record<string, () => Handler> = {
    [agentTurn.kind]: () => withSessions(usual as Turns, away),
    [resolveBase.kind]: () => settledBase(usual, away.origin),
    [createWorktree.kind]: () =>
      anew(usual as HandlerOf<typeof createWorktree>, away.workerFolders),
    [refoot.kind]: () => withAncestors(usual as HandlerOf<typeof refoot>, away),
    [mergeChange.kind]: () => notLocally(usual as HandlerOf<typeof mergeChange>, away.origin),
  };
  if (away.wasBegunElsewhere && [runHook.kind, ...away.unrepeatable].includes(kind))
    return takenAsBegun(usual, away.world);
  return changed[kind]?.() ?? usual;
}

type Turns = Required<HandlerOf<typeof agentTurn>>;

/** A conversation is on the disk of the worker that began it, so each is marked with that. */
function withSessions(usual: Turns, { world, worker }: Away): Turns {
  const marked = <T extends Pick<AgentResult, "session">>(told: T): T => {
    const { session } = told;
    return { ...told, session: session && { ...session, carry: { ...session.carry, worker } } };
  };
  const lost = (holder: string | number | undefined): AgentResult => ({
    end: "lost",
    reason: { code: WORKER_LOST, message: `Its session stayed on the worker ${holder}.` },
    ...{ session: null, usage: null, model: null, reply: null, gist: "", denials: [] },
  });
  return {
    async perform(spec, context) {
      const holder = spec.session?.carry.worker;
      if (spec.session && holder !== worker) {
        const prompt = await world.blobs.put("Nothing was sent: the session is on another worker.");
        await context.report({ began: { prompt } });
        return lost(holder);
      }
      const report = (it: AgentReport): Promise<void> =>
        context.report("session" in it && it.session ? marked({ ...it, session: it.session }) : it);
      const result = await usual.perform(spec, contextWith(context, { report }));
      return "deferred" in result ? result : marked(result);
    },
    async recover(spec, context) {
      const holder = spec.session?.carry.worker;
      if (spec.begun && spec.session && holder !== worker)
        return { found: "interrupted", value: lost(holder) };
      const lookup = await usual.recover(spec, context);
      if (!("value" in lookup) || "deferred" in lookup.value) return lookup;
      return { ...lookup, value: marked(lookup.value) };
    },
  };
}

function settledBase(usual: Handler, { base }: Origin): Handler {
  if (!base) return usual;
  return {
    async perform(_spec, context) {
      for (const note of base.notes) await context.note(note);
      return base.value;
    },
  };
}

function anew(
  usual: HandlerOf<typeof createWorktree>,
  workerFolders: WorkerFolders,
): HandlerOf<typeof createWorktree> {
  return {
    async perform(spec, context) {
      await workerFolders.forgetWorktree(spec.site.worktree);
      return usual.perform(spec, context);
    },
  };
}

function withAncestors(
  usual: HandlerOf<typeof refoot>,
  { backend, workerFolders, origin, world }: Away,
): HandlerOf<typeof refoot> {
  return {
    async perform(spec, context) {
      const { root, original } = spec.workspace.repo;
      const { name, branch } = origin.base?.value ?? {};
      // A change starts from where its base is when its turn comes.
      if (original && branch && name === branch) {
        const [copy, theirs] = [Git.at(root, world.env), Git.of(original.repo, world.env)];
        const ref = `refs/heads/${branch}`;
        const tip = await theirs.commitOf(ref);
        if (tip) await fetchCommit(copy, theirs, tip).then(() => setRefs(copy, { [ref]: tip }));
      }
      for (const { run } of spec.footing.ancestors) {
        const its = await backend.read(run);
        if (its)
          await workerFolders.fetchCommitsOf(run, its.card.origin as Origin, its.posted.handover);
      }
      return usual.perform(spec, context);
    },
  };
}

/** Merging in the worker's copy would call a change merged that the person's branch does not have. */
function notLocally(
  usual: HandlerOf<typeof mergeChange>,
  { branch }: Origin,
): HandlerOf<typeof mergeChange> {
  const message = `It has no forge, and with a bucket its worker may be on another machine, which cannot merge into your checkout. Run \`git merge ${branch}\` where the change was begun, or offer it on a forge.`;
  return {
    perform: async (spec, context) =>
      spec.forge.kind === "local" && !spec.repo.original
        ? {
            refused: {
              code: "merge_needs_forge",
              message,
              remedies: [remedy("Offer it on a forge", "push_change", { id: context.run })],
            },
          }
        : usual.perform(spec, context),
  };
}

/** With no receipt to say otherwise, it may have done part of its work. */
function takenAsBegun(usual: Handler, world: World): Handler {
  return {
    perform: (spec, context) => usual.perform(spec, context),
    async recover(spec, context) {
      const receipt = new Receipt<unknown>(world, context);
      if ((await receipt.read()) === null) await receipt.write("begun");
      return (await usual.recover?.(spec, context)) ?? { found: "absent" };
    },
  };
}
