import { Receipt, type World } from "../../../adapters/files/world.ts";
import { type Finished, runProgram, sandboxAdvice } from "../../../adapters/process/command.ts";
import { which } from "../../../adapters/process/which.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { DroverError } from "../../../kernel/errors.ts";
import { asText } from "../../../steps/condition.ts";
import { withValues } from "../dot/script.ts";
import type { runScript } from "../machine/contracts.ts";
import { takeCheckpoint, workingDir } from "./checkpoint.ts";
import { confinedIn } from "./confine.ts";
import { read } from "./reading.ts";

const KEPT_CHARS = 5 * 1024 * 1024;

const INTERPRETERS = { shell: "bash", python: "python3" } as const;

type Spec = ReturnType<typeof runScript.spec>;
type Handler = Required<HandlerOf<typeof runScript>>;
type Context = Parameters<Handler["perform"]>[1];

/** A pause is a person's own doing, so the script that it stopped may simply run again. */
type Trace = "begun" | "paused" | Finished;

export function scriptHandler(world: World): Handler {
  async function conclude(
    spec: Spec,
    context: Context,
    finished: Finished,
  ): ReturnType<Handler["perform"]> {
    const { ok, how, cut, output } = finished;
    const snapshot = await takeCheckpoint(
      await openWorktree(world, spec.workspace, context),
      spec.workspace,
      context,
    );
    const own = { "command.output": output, "tool.output": output, tool_stdout: output };
    const rules = { ...spec, schema: ok ? spec.schema : null };
    const { reading, problem } = await read(world.blobs, rules, {
      text: output,
      routes: false,
      own,
      hasFailed: !ok,
    });
    const failure = ok ? problem && `its output cannot be used: ${problem}` : `it ${how}`;
    return { snapshot, reading, failure, timedOut: cut === "timeout" };
  }

  return {
    async perform(spec, context) {
      const { workspace, script, stdin: value, timeoutMs } = spec;
      const program = INTERPRETERS[script.language];
      if (!which(program, world.env)) {
        throw new DroverError(
          "program_missing",
          `${spec.node} needs ${program}, which is not on PATH. Install it, then resume.`,
        );
      }
      const worktree = await openWorktree(world, workspace, context);
      const cwd = workingDir(worktree, workspace);
      const stdin =
        value && "blob" in value ? await world.blobs.get(value.blob) : asText(value?.json);
      const known = {
        DROVER_RUN: context.run,
        DROVER_STEP: spec.node,
        DROVER_DIR: workspace.documentsDir,
      };
      const { env, sandbox } = await confinedIn(world, worktree, workspace);
      const receipt = new Receipt<Trace>(world, context);
      await receipt.write("begun");
      context.say(`$ ${world.redact(withValues(script)).trim().split("\n")[0]}`);
      const launch = {
        argv: [program, "-c", script.text],
        cwd,
        env: { ...env, ...script.env, ...known },
        sandbox,
        stdin,
        timeoutMs,
        keptChars: KEPT_CHARS,
      };
      const finished = await runProgram(context, launch).catch(async (error: unknown) => {
        if (context.signal.aborted) await receipt.write("paused");
        throw error;
      });
      const advice = sandbox && !finished.ok && sandboxAdvice(finished.output);
      if (advice) await context.note({ code: "sandbox_refused", message: advice });
      // The output is stored, and agents are told of it.
      const output = world.redact(finished.output);
      if (output !== finished.output) {
        const message = `${spec.node} printed a secret. Later steps get its output without it.`;
        await context.note({ code: "output_redacted", message });
      }
      await receipt.write({ ...finished, output });
      return conclude(spec, context, { ...finished, output });
    },

    async recover(spec, context) {
      const trace = await new Receipt<Trace>(world, context).read();
      if (trace && typeof trace === "object")
        return { found: "done", value: await conclude(spec, context, trace) };
      if (trace !== "begun" || spec.idempotent) return { found: "absent" };
      const message = `The script of ${spec.node} was interrupted, and may have done part of its work. Resume once it is safe to run again. A node with idempotent=true is run again unasked.`;
      return { found: "unknown", reason: { code: "script_interrupted", message } };
    },
  };
}
