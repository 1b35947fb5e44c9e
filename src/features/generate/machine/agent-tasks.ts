import type { Agent } from "../../../steps/agent.ts";
import type { AgentTaskSpec } from "../../../steps/agent-task.ts";
import { EMPTY_MEMORY } from "../../../steps/context/memory.ts";
import { type ContextPlan, chooseContextPlan } from "../../../steps/context/plan.ts";
import type { Text } from "../../../steps/context/prompt.ts";
import { parseReply } from "./contracts.ts";
import {
  agentOf,
  type GenerateState,
  known,
  type ModelStep,
  patchesOf,
  workspaceOf,
} from "./state.ts";

const MAX_CORRECTIONS = 2;

const EXPECTS = { design: "schema", write: "files", patch: "patch" } as const;

/** Each request carries all that it needs, so a model with no tools serves as well as any. */
export function contextPlanFor(agent: Agent): ContextPlan {
  return chooseContextPlan({ fidelity: "truncate", thread: null }, agent, EMPTY_MEMORY);
}

export function agentTaskSpec(state: GenerateState, step: ModelStep): AgentTaskSpec {
  const { params, received } = state;
  const model = known(params.model);
  const agent = agentOf(state);
  const request = params.description ? { blob: params.description } : "See the schema.";
  return {
    call: {
      step,
      agent,
      workspace: workspaceOf(state),
      throwaway: null,
      templates: model.templates,
      timeoutMs: model.turnTimeoutMs,
    },
    recipe: contextPlanFor(agent),
    goal: { template: "generate-goal", values: { request } },
    steps: [],
    task: [task(state, step), { template: "generate-blocks" }],
    clear: [],
    inspector: {
      kind: parseReply.kind,
      spec: {
        type: params.type.blob,
        expect: EXPECTS[step],
        earlier: received,
        rendered: state.rendering?.snapshot.commit ?? null,
      },
    },
    slot: { resource: "agents", capacity: model.maxAgents },
    maxAttempts: model.maxAttempts,
    maxCorrections: MAX_CORRECTIONS,
    retryDelayMs: model.retryDelayMs,
  };
}

function task(state: GenerateState, step: ModelStep): Text {
  const template = `generate-${step}`;
  if (step === "design") return { template };
  if (step === "write") {
    const [schema, project] = [known(state.schema), known(state.rendering).tour];
    return { template, values: { schema: { blob: schema }, project: { blob: project } } };
  }
  const { report } = known(known(state.build).failure);
  const number = `${patchesOf(state) + 1} of at most ${state.patchLimit}`;
  return { template, values: { number, report: { blob: report } } };
}
