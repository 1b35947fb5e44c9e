import type { PerformerOf } from "../../kernel/effect.ts";
import type { callHook } from "../../machines/workflow/contracts.ts";
import type { HookDecision } from "../../steps/equipment.ts";
import { Receipt, type World } from "../files/world.ts";
import { childEnv } from "../process/environment.ts";
import { consult } from "../process/hook.ts";
import { boundedLog, WholeLines } from "../process/output.ts";
import { filled } from "../process/variables.ts";
import { recoverHook } from "../workspace/hook.ts";
import { openWorktree } from "../workspace/worktree.ts";
import { takeCheckpoint, workingDir } from "./checkpoint.ts";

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

  return {
    async perform(spec, context) {
      const { workspace, hook, about } = spec;
      const { run, signal } = context;
      const cwd = workingDir(await openWorktree(world, workspace, context), workspace);
      const env = { ...childEnv(world.env), ...filled(workspace.env, world.env), DROVER_RUN: run };
      const log = new WholeLines(boundedLog((text) => context.say(text, "output")));
      const onOutput = (text: string): void => log.add(text);
      const receipt = new Receipt<"begun" | HookDecision>(world, context);
      await receipt.write("begun");
      const said = await consult(hook, about, { run, cwd, env, signal, onOutput });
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
