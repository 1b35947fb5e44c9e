import { Draft, type Machine, refuse } from "../../../kernel/machine.ts";
import { withAgentTasks } from "../../../steps/with-agent-tasks.ts";
import { begin, evolve, GENERATE_EVENTS, type GenerateEvent } from "./evolve.ts";
import { outline } from "./outline.ts";
import { owed } from "./owed.ts";
import { decideResult, decideResume } from "./results.ts";
import type { GenerateParams, GenerateState } from "./state.ts";

interface Resume {
  readonly type: "resume";
  readonly retry?: boolean;
}

const generate: Machine<GenerateState, GenerateEvent, GenerateParams, Resume> = {
  kind: "generate",
  format: 1,
  events: GENERATE_EVENTS,
  begin,
  evolve,
  owed,
  outline,
  ending({ phase, failure }) {
    if (failure) return { status: "failed", reason: failure.reason };
    return phase === "Success" ? { status: "succeeded", reason: null } : null;
  },
  decide(state, input) {
    const draft = new Draft(state, evolve);
    if (input.type === "command" && input.command.type !== "resume") {
      return refuse("wrong_kind", `Run ${state.run} is a generation job, and cannot take that.`);
    }
    if (input.type === "command")
      decideResume(draft, { retry: input.command.retry === true, at: input.at });
    if (input.type === "result") decideResult(draft, input);
    return draft.events;
  },
};

/** From a description or a schema to a project that builds, zipped and uploaded. */
export const generateMachine = withAgentTasks(generate);
