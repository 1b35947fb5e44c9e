import { join } from "node:path";
import type { PerformerOf } from "../../kernel/effect.ts";
import { errorCode } from "../../kernel/errors.ts";
import { clip } from "../../kernel/text.ts";
import type { callHook, HookDecision } from "../../machines/workflow/contracts.ts";
import { writeDurably } from "../files/durable.ts";
import { Receipt, type World } from "../files/world.ts";
import { type Finished, runProgram } from "../process/command.ts";
import { childEnv } from "../process/environment.ts";
import { lastLines } from "../process/output.ts";
import { recoverHook } from "../workspace/hook.ts";
import { openWorktree } from "../workspace/worktree.ts";
import { objectsIn } from "./reading.ts";

const DECISIONS = ["proceed", "skip", "block", "override"] as const;

export function workflowHookPerformer(world: World): PerformerOf<typeof callHook> {
  return {
    async perform({ workspace, hook, about }, context) {
      const { path: cwd } = await openWorktree(world, workspace, context);
      const stdin = JSON.stringify(about);
      const file = join(world.runDir(context.run), "hooks", `${context.key}.json`);
      await writeDurably(file, stdin);
      const env = {
        ...childEnv(world.env),
        DROVER_RUN: context.run,
        FABRO_EVENT: about.event,
        FABRO_RUN_ID: about.run_id,
        FABRO_WORKFLOW: about.workflow_name,
        FABRO_NODE_ID: about.node_id,
        FABRO_HOOK_CONTEXT: file,
      };
      const receipt = new Receipt<"begun" | HookDecision>(world, context);
      await receipt.write("begun");
      const decision = await runProgram(context, { ...hook, cwd, env, stdin }).then(
        decisionOf,
        (error: unknown) => {
          if (errorCode(error) !== "ENOENT") throw error;
          return {
            decision: "block",
            reason: `${hook.argv[0]} was not found`,
            edgeTo: null,
          } as const;
        },
      );
      await receipt.write(decision);
      return decision;
    },

    recover: ({ hook }, context) => recoverHook(world, context, `"${hook.name}"`),
  };
}

/** Exit 0 proceeds and 2 blocks, unless it prints a decision. Any other end blocks. */
function decisionOf({ ok, code, how, output }: Finished): HookDecision {
  const printed =
    code === 0 || code === 2 ? objectsIn(output).findLast((it) => "decision" in it) : undefined;
  const text = (value: unknown): string | null =>
    typeof value === "string" ? clip(value, 500) : null;
  const decision = DECISIONS.find((it) => it === printed?.decision);
  if (decision) return { decision, reason: text(printed?.reason), edgeTo: text(printed?.edge_to) };
  return {
    decision: ok ? "proceed" : "block",
    reason: ok ? null : `it ${how}. ${lastLines(output, 3)}`.trim(),
    edgeTo: null,
  };
}
