import type { RunView } from "../../../app/run-view.ts";
import { command, field, heading, spent } from "../../../cli/render/fields.ts";
import type { Style } from "../../../cli/render/style.ts";
import { describeAgent, termFields } from "../../../cli/render/terms.ts";
import type { GenerateView } from "../facts.ts";
import type { GenerateFacts } from "../machine/outline.ts";
import { describeError } from "../machine/results.ts";
import { COURSE } from "../machine/table.ts";
import type { Job } from "../start.ts";

/** What a new job will use, said before anything is spent. */
export function generateOpening(style: Style, { id, params, isNew }: Job): string[] {
  const { title, type, model, store } = params;
  return [
    ...heading(style, { id, title }),
    ...(isNew ? [] : field(style, "key", "has made this job already")),
    ...field(style, "type", type.name),
    ...field(
      style,
      "agent",
      model ? describeAgent(model.agent, model.sandboxGaps, model.sandboxFallback) : "none",
    ),
    ...(model ? termFields(style, [model.agent]) : []),
    ...field(style, "to", store.kind === "s3" ? `${store.bucket} at ${store.endpoint}` : store.dir),
    "",
  ];
}

/** The states on one line, each marked so that it reads without colour too. */
export function course(style: Style, { state, failedIn }: GenerateFacts): string {
  const reached = COURSE.findIndex((it) => it === (failedIn ?? state));
  return COURSE.map((name, index) => {
    if (index < reached || state === "Success") return style.green(`✓ ${name}`);
    if (index > reached) return style.dim(`○ ${name}`);
    return failedIn ? style.red(`✗ ${name}`) : style.cyan(`● ${name}`);
  }).join("  ");
}

export function buildSentence({ passed, patches }: GenerateFacts): string {
  const after = patches === 0 ? "" : ` after ${patches} ${patches === 1 ? "patch" : "patches"}`;
  return `It passed ${passed.join(", ")}${after}.`;
}

export function archiveFields(
  style: Style,
  run: RunView,
  { upload, link }: GenerateView,
): string[] {
  const expiresAt = upload?.expiresAt;
  const expired = expiresAt && Date.parse(expiresAt) < Date.now();
  return [
    ...(run.usage.turns > 0 ? field(style, "spent", spent(run.usage)) : []),
    ...(run.worktree ? [command(style, "project", run.worktree)] : []),
    command(style, "zip", run.files.archive ?? ""),
    ...(expiresAt && link && !expired ? [command(style, "link", link)] : []),
    ...(expiresAt ? field(style, expired ? "expired" : "expires", expiresAt) : []),
    ...(expired ? [command(style, "renew", `drover resume ${run.id}`)] : []),
  ];
}

export function errorLines(style: Style, { errors }: GenerateFacts): string[] {
  return errors.flatMap((error) => style.hanging("  - ", describeError(error)));
}
