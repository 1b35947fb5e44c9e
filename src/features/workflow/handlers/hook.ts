import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { writeDurably } from "../../../adapters/files/durable.ts";
import { Receipt, type World } from "../../../adapters/files/world.ts";
import { confine } from "../../../adapters/process/command.ts";
import { childEnv } from "../../../adapters/process/environment.ts";
import { consult, type HookPlace } from "../../../adapters/process/hook.ts";
import { boundedLog, WholeLines } from "../../../adapters/process/output.ts";
import { filled } from "../../../adapters/process/variables.ts";
import type { Checkout } from "../../../adapters/workspace/checkout.ts";
import { recoverHook } from "../../../adapters/workspace/hook.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import type { HookDecision } from "../../../steps/tool-settings.ts";
import type { callHook } from "../machine/contracts.ts";
import { takeCheckpoint, workingDir } from "./checkpoint.ts";
import { confinedIn } from "./confine.ts";

type Handler = Required<HandlerOf<typeof callHook>>;

export function workflowHookHandler(world: World): Handler {
  /** A hook may edit files, as a formatter does, and the next step must start from those. */
  async function conclude(
    [{ workspace, hook }, context]: Parameters<Handler["perform"]>,
    decision: HookDecision,
  ): ReturnType<Handler["perform"]> {
    if ("url" in hook) return decision;
    const worktree = await openWorktree(world, workspace, context);
    return { ...decision, snapshot: await takeCheckpoint(worktree, workspace, context) };
  }

  /** An address was approved with its headers, which may name any token. A program is confined. */
  async function call(
    [{ workspace, hook, about }, context]: Parameters<Handler["perform"]>,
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
