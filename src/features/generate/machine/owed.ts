import type { Effect } from "../../../kernel/effect.ts";
import { question } from "../../../kernel/waits.ts";
import { agentTask } from "../../../steps/agent-task.ts";
import { sandboxQuestion } from "../../../steps/sandbox.ts";
import { agentTaskSpec } from "./agent-tasks.ts";
import {
  applyEdits,
  buildProject,
  gatherEdits,
  loadTemplates,
  packProject,
  pickUp,
  renderTemplates,
  uploadArchive,
} from "./contracts.ts";
import { type GenerateState, known, mustAsk, patchesOf, workspaceOf } from "./state.ts";

export function owed(state: GenerateState): Effect[] {
  if (mustAsk(state)) {
    const { agent, sandboxGaps } = known(state.params.model);
    return [question.owe("sandbox", sandboxQuestion(sandboxGaps, [agent]))];
  }
  if (state.phase === "Pending") return [pickUp.owe("pick-up", { site: state.params.site })];
  return state.step ? [effectOf(state, state.step)] : [];
}

function effectOf(state: GenerateState, { name, key }: NonNullable<GenerateState["step"]>): Effect {
  const { params, rendering } = state;
  const workspace = workspaceOf(state);
  const type = params.type.blob;
  switch (name) {
    case "load":
      return loadTemplates.owe(key, { type });
    case "render":
      return renderTemplates.owe(key, { workspace, type, schema: known(state.schema) });
    case "design":
    case "write":
    case "patch":
      return agentTask.owe(key, agentTaskSpec(state, name));
    case "assemble":
    case "apply": {
      const message =
        name === "apply" ? `Apply patch ${patchesOf(state)}` : "Add the model's files";
      return applyEdits.owe(key, { workspace, edits: known(state.received).blob, message });
    }
    case "gather":
      return gatherEdits.owe(key, { workspace, type });
    case "build": {
      const rendered = known(rendering).snapshot.commit;
      return buildProject.owe(key, { ...params.build, workspace, type, rendered });
    }
    case "pack":
      return packProject.owe(key, { workspace, name: known(rendering).name });
    case "upload":
      return uploadArchive.owe(key, {
        archive: known(state.archive),
        store: params.store,
        name: `${known(rendering).name}-${state.run}.zip`,
      });
  }
}
