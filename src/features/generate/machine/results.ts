import type { Reason } from "../../../kernel/errors.ts";
import type { Draft, EffectInput } from "../../../kernel/machine.ts";
import { own } from "../../../kernel/record.ts";
import { count, some } from "../../../kernel/text.ts";
import { question } from "../../../kernel/waits.ts";
import { agentDetail, type Permissions } from "../../../steps/agent.ts";
import { agentTask } from "../../../steps/agent-task.ts";
import { contextPlanFor } from "./agent-tasks.ts";
import {
  applyEdits,
  type Build,
  type BuildError,
  buildProject,
  gatherEdits,
  loadTemplates,
  packProject,
  pickUp,
  renderTemplates,
  uploadArchive,
} from "./contracts.ts";
import type { GenerateEvent } from "./evolve.ts";
import {
  agentOf,
  type GenerateState,
  known,
  type ModelStep,
  mustAsk,
  patchesOf,
  type StepName,
} from "./state.ts";
import { phaseAfter, type Trigger } from "./table.ts";

type Job = Draft<GenerateState, GenerateEvent>;

/** Each result ends the step under way and begins the next, in the commit that moves the job. */
export function decideResult(job: Job, input: EffectInput): void {
  const { params, step } = job.state;
  if (mustAsk(job.state)) {
    const permissions = question.result(input).option as Permissions;
    return job.add({ type: "permissions.chosen", permissions });
  }
  switch (step?.name) {
    case undefined:
      job.add({ type: "tree.written", snapshot: pickUp.result(input) });
      move(job, "EnginePickedUp");
      return beginStep(job, "load");
    case "load":
      endStep(
        job,
        `${params.type.name}, ${count(loadTemplates.result(input).templates, "template")}`,
      );
      return params.schema ? beginStep(job, "render") : ask(job, "design");
    case "design":
    case "write":
    case "patch":
      return answered(job, step.name, input);
    case "render": {
      const rendering = renderTemplates.result(input);
      job.add({ type: "templates.rendered", rendering });
      endStep(job, `${count(rendering.files, "file")} for ${some(rendering.entities)}`);
      if (params.model) return ask(job, "write");
      move(job, "CodeReconstructed");
      return beginStep(job, "build");
    }
    case "assemble":
    case "apply":
    case "gather": {
      const { snapshot, stat } = (step.name === "gather" ? gatherEdits : applyEdits).result(input);
      job.add({ type: "tree.written", snapshot });
      endStep(job, stat);
      if (step.name === "assemble") move(job, "CodeReconstructed");
      return beginStep(job, "build");
    }
    case "build":
      return built(job, buildProject.result(input));
    case "pack": {
      const archive = packProject.result(input);
      job.add({ type: "archive.packed", archive });
      endStep(job, `${count(archive.files, "file")}, ${Math.ceil(archive.bytes / 1000)} kB`);
      move(job, "ZipCreated");
      return beginStep(job, "upload");
    }
    case "upload": {
      const upload = uploadArchive.result(input);
      job.add({ type: "archive.uploaded", upload });
      endStep(job, upload.location);
      return move(job, "UploadedToR2");
    }
  }
}

/** A failed job goes back to the state that it failed in. One whose link has expired signs another. */
export function decideResume(job: Job, { retry, at }: { retry: boolean; at: number }): void {
  const { failure, phase, upload, schema } = job.state;
  if (failure && retry) {
    job.add({ type: "job.reopened", to: failure.in });
    if (failure.in === "Building") beginStep(job, "gather");
    else ask(job, schema ? "write" : "design");
  } else if (phase === "Success" && upload?.expiresAt && Date.parse(upload.expiresAt) <= at) {
    job.add({ type: "job.reopened", to: "Uploading" });
    beginStep(job, "upload");
  }
}

function answered(job: Job, step: ModelStep, input: EffectInput): void {
  const outcome = agentTask.result(input);
  if (!outcome.succeeded) {
    endStep(job, "no reply could be used", "failed");
    return move(job, "BuildFailed", outcome.reason);
  }
  const { blob, summary } = known(job.state.received);
  endStep(job, summary);
  if (step === "design") job.add({ type: "schema.designed", schema: blob });
  beginStep(job, ({ design: "render", write: "assemble", patch: "apply" } as const)[step]);
}

function built(job: Job, build: Build): void {
  job.add({ type: "build.finished", build });
  if (!build.failure) {
    endStep(job, build.passed.join(", "));
    move(job, "BuildPassed");
    return beginStep(job, "pack");
  }
  const { errors, total } = build.failure;
  const others = total > 1 ? ` (and ${total - 1} more)` : "";
  endStep(job, errors.slice(0, 1).map(describeError).join("") + others, "failed");
  const { params, patchLimit } = job.state;
  if (params.model && patchesOf(job.state) < patchLimit) {
    move(job, "BuildFailed");
    return ask(job, "patch");
  }
  const message = params.model
    ? `The project still has ${count(total, "error")} after ${patchLimit} patches. A retry takes in what you fix by hand, and lets the model patch it again.`
    : `The templates gave a project with ${count(total, "error")}, and there is no model to patch it. Fix it by hand and retry, or generate it again with a model.`;
  move(job, "BuildFailed", { code: "build_failed", message });
}

export function describeError({ step, file, line, code, message }: BuildError): string {
  const place = file === null ? step : `${file}${line === null ? "" : `:${line}`}`;
  return `${place}: ${code} ${message}`;
}

/** With a reason, nothing more can be tried. */
function move(job: Job, on: Trigger, reason?: Reason): void {
  const to = phaseAfter(job.state.phase, on, !reason);
  job.add({ type: "job.moved", on, to, ...(reason && { reason }) });
}

function ask(job: Job, step: ModelStep): void {
  const agent = agentOf(job.state);
  beginStep(job, step, { ...agentDetail(agent), context: contextPlanFor(agent).record });
}

function beginStep(job: Job, name: StepName, detail: Record<string, unknown> = {}): void {
  const { visits, phase } = job.state;
  const visit = (own(visits, name) ?? 0) + 1;
  const key = `${name}-${visit}`;
  job.add({ type: "step.began", key, name, visit, detail: { state: phase, ...detail } });
}

function endStep(job: Job, summary: string, outcome = "succeeded"): void {
  job.add({ type: "step.ended", ...known(job.state.step), outcome, summary });
}
