import { COMMON_EVENTS, type CommonEvent } from "../../../kernel/common-events.ts";
import type { Reason } from "../../../kernel/errors.ts";
import type { EventTypes } from "../../../kernel/machine.ts";
import type { Mounted } from "../../../kernel/mount.ts";
import type { Permissions } from "../../../steps/agent.ts";
import type { AgentTaskEvent } from "../../../steps/agent-task.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Archive } from "../../../steps/storage.ts";
import type { Snapshot } from "../../../steps/workspace.ts";
import type { Build, Received, Rendering, Upload } from "./contracts.ts";
import { type GenerateParams, type GenerateState, patchesOf, type StepName } from "./state.ts";
import { MAX_PATCHES, type Phase, type Trigger } from "./table.ts";

type OwnEvent =
  | {
      readonly type: "job.moved";
      readonly on: Trigger;
      readonly to: Phase;
      readonly reason?: Reason;
    }
  | { readonly type: "job.reopened"; readonly to: Phase }
  | { readonly type: "permissions.chosen"; readonly permissions: Permissions }
  | { readonly type: "schema.designed"; readonly schema: BlobHash }
  | { readonly type: "templates.rendered"; readonly rendering: Rendering }
  | { readonly type: "tree.written"; readonly snapshot: Snapshot }
  | { readonly type: "build.finished"; readonly build: Build }
  | { readonly type: "archive.packed"; readonly archive: Archive }
  | { readonly type: "archive.uploaded"; readonly upload: Upload };

export type GenerateEvent = OwnEvent | CommonEvent | Mounted<AgentTaskEvent<Received | null>>;

export const GENERATE_EVENTS: EventTypes<OwnEvent | CommonEvent> = {
  ...COMMON_EVENTS,
  "job.moved": true,
  "job.reopened": true,
  "permissions.chosen": true,
  "schema.designed": true,
  "templates.rendered": true,
  "tree.written": true,
  "build.finished": true,
  "archive.packed": true,
  "archive.uploaded": true,
};

export function begin(params: GenerateParams, run: string): GenerateState {
  const { model } = params;
  const lacksSandbox = Object.keys(model?.sandboxGaps ?? {}).length > 0;
  return {
    run,
    params,
    phase: "Pending",
    failure: null,
    permissions: model && (lacksSandbox ? model.sandboxFallback : model.agent.permissions),
    step: null,
    visits: {},
    patchLimit: MAX_PATCHES,
    snapshot: null,
    schema: params.schema,
    rendering: null,
    received: null,
    parsing: false,
    build: null,
    archive: null,
    upload: null,
  };
}

export function evolve(state: GenerateState, event: GenerateEvent): GenerateState {
  return { ...state, ...changes(state, event) };
}

function changes(state: GenerateState, event: GenerateEvent): Partial<GenerateState> {
  switch (event.type) {
    case "job.moved": {
      const { to, reason } = event;
      return { phase: to, failure: reason ? { in: state.phase, reason } : null };
    }
    case "job.reopened": {
      const patchLimit = patchesOf(state) + MAX_PATCHES;
      return { phase: event.to, failure: null, received: null, patchLimit };
    }
    case "step.began": {
      const { key, name, visit } = event;
      return { step: { name: name as StepName, key }, visits: { ...state.visits, [name]: visit } };
    }
    case "step.ended":
      return { step: null };
    case "permissions.chosen":
      return { permissions: event.permissions };
    case "schema.designed":
      return { schema: event.schema, received: null };
    case "templates.rendered":
      return { rendering: event.rendering, snapshot: event.rendering.snapshot };
    case "tree.written":
      return { snapshot: event.snapshot, received: null };
    case "build.finished":
      return { build: event.build };
    case "archive.packed":
      return { archive: event.archive };
    case "archive.uploaded":
      return { upload: event.upload };
    case "turn.began":
    case "turn.progressed":
      return {};
    case "turn.ended":
      return { parsing: true };
    case "turn.inspected": {
      const { snapshot, facts } = event.inspection;
      return { snapshot, received: facts, parsing: false };
    }
    default:
      return {};
  }
}
