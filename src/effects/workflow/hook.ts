import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { PerformerOf } from "../../kernel/effect.ts";
import type { callHook } from "../../machines/workflow/contracts.ts";
import type { HookDecision } from "../../steps/equipment.ts";
import { writeDurably } from "../files/durable.ts";
import { Receipt, type World } from "../files/world.ts";
import { confine } from "../process/command.ts";
import { childEnv } from "../process/environment.ts";
import { consult, type HookPlace } from "../process/hook.ts";
import { boundedLog, WholeLines } from "../process/output.ts";
import { filled } from "../process/variables.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { recoverHook } from "../workspace/hook.ts";
import { openWorktree } from "../workspace/worktree.ts";
import { takeCheckpoint, workingDir } from "./checkpoint.ts";
import { confinedIn } from "./confine.ts";

type Performer = Required<PerformerOf<typeof callHook>>;

export function workflowHookPerformer(world: World): Performer {
  /** A hook may edit files, as a formatter does, and the next step must start from those. */
  async function conclude(
    [{ workspace, hook }, context]: Parameters<Performer["perform"]>,
    decision: HookDecision,
  ): ReturnType<Performer["perform"]> {
    if ("url" in hook) return decision;
    const worktree = await openWorktree(world, workspace, context);
    return { ...decision, snapshot: await takeCheckpoint(worktree, workspace, context) };
  }

  /** An address was approved with its headers, which may name any token. A program is confined. */
  async function call(
    [{ workspace, hook, about }, context]: Parameters<Performer["perform"]>,
    worktree: Checkout,
    place: Omit<HookPlace, "env">,
  ): Promise<HookDecision> {
    if ("url" in hook) {
      const env = { ...childEnv(world.env), ...filled(workspace.env, world.env) };
      return consult(hook, about, { ...place, env: { ...env, DROVER_RUN: place.run } });
    }
    // The sandbox has a /tmp of its own, so the event's file is kept where it can be shown.
    const event = join(world.runDir(place.run), `event-${randomUUID()}.json`);
    const { env: usual, sandbox } = await confinedIn(world, worktree, workspace, [event]);
    const env = { ...usual, DROVER_RUN: place.run };
    try {
      await writeDurably(event, JSON.stringify(about));
      const argv = ["/usr/bin/env", `FABRO_HOOK_CONTEXT=${event}`, ...hook.argv];
      const { argv: inside, ...how } = await confine(context, {
        argv,
        cwd: place.cwd,
        env,
        sandbox,
      });
      return await consult({ ...hook, argv: inside ?? hook.argv }, about, {
        ...place,
        env,
        ...how,
      });
    } finally {
      await rm(event, { force: true });
    }
  }

  return {
    async perform(spec, context) {
      const worktree = await openWorktree(world, spec.workspace, context);
      const { run, signal } = context;
      const cwd = workingDir(worktree, spec.workspace);
      const log = new WholeLines(boundedLog((text) => context.say(text, "output")));
      const onOutput = (text: string): void => log.add(text);
      const receipt = new Receipt<"begun" | HookDecision>(world, context);
      await receipt.write("begun");
      const said = await call([spec, context], worktree, { run, cwd, signal, onOutput });
      log.flush();
      const decision = { ...said, reason: said.reason && world.redact(said.reason) };
      await receipt.write(decision);
      return conclude([spec, context], decision);
    },

    async recover(spec, context) {
      const lookup = await recoverHook<HookDecision>(world, context, `"${spec.hook.name}"`);
      if (lookup.found !== "done") return lookup;
      return { found: "done", value: await conclude([spec, context], lookup.value) };
    },
  };
}
