import { checkoutOf } from "../../adapters/git/git.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import { watchingOf } from "../../app/shipping.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { InputError, type ReasonCode } from "../../kernel/errors.ts";
import { LOCAL } from "../../steps/forge.ts";
import type { Resume } from "./machine/commands.ts";
import { passesGate } from "./machine/documents/intake.ts";
import { shipState } from "./record.ts";
import { resumeCommand } from "./resume.ts";
import type { ChangeFlags } from "./start.ts";
import { offerAnew, say } from "./verdicts.ts";

/** Why a change cannot go on with the pull request that it has. */
const OFFER_GONE: readonly (ReasonCode | undefined)[] = [
  "rejected",
  "pr_closed",
  "pr_merged",
  "pr_missing",
];

/** Does whatever lets a change go on, and gives the command to drive it with. */
export async function carryOn(app: App, id: string, flags: ChangeFlags): Promise<Resume> {
  const { force, until, check, setup, lane } = flags;
  const record = await app.engine.view(id);
  const { ending, delivery, facts, shipped, params } = shipState(record);
  requireAsBegun(record, flags);
  const needsOffer =
    delivery.forge.kind !== "local" || OFFER_GONE.includes(record.summary.reason?.code);
  if (flags.push) await say(app, id, await offerAnew(app, id));
  else if (flags.local && needsOffer) await say(app, id, { type: "offer", forge: LOCAL });
  else if (ending?.status === "succeeded" && shipped && !delivery.merged) {
    const watching = watchingOf(await loadConfig(app.env, checkoutOf(params.site.repo)));
    await say(app, id, { type: "revisit", watching });
  }

  // Going on from an intake that passes the gate is the answer that it waits for.
  const isRead = record.summary.reason?.code === "intake_review" && passesGate(facts.intake);
  const command = await resumeCommand(app, id, { force: force || isRead, until, check, setup });
  return lane ? { ...command, settings: { ...command.settings, lane } } : command;
}

/** A flag that could no longer take effect is refused. One that only repeats what is so passes. */
export function requireAsBegun(record: RunRecord, flags: ChangeFlags): void {
  const { params, lane } = shipState(record);
  const { provider, model, effort } = params.agents?.default ?? {};
  const fixed = [
    ["--agent", flags.agent, provider],
    ["--model", flags.model, model],
    ["--effort", flags.effort, effort],
    ["--attempts", flags.attempts, params.attempts?.count ?? 1],
    ["--attempt-agents", flags.attemptAgents, null],
    ["--attach", flags.attachments, null],
    ["--base", flags.base, params.base.ref],
    ["--include-dirty", flags.includeDirty, params.base.includeDirty],
    [`--${flags.lane}`, flags.lane, lane ?? (flags.lane === "quick" ? null : flags.lane)],
  ] as const;
  const late = fixed.filter(([, given, now]) => given && given !== now).map(([flag]) => flag);
  if (late.length === 0) return;
  const message = `Change ${record.id} has begun, so it is too late for ${late.join(", ")}. Leave that out, or cancel the change and start another.`;
  throw new InputError("already_begun", message);
}
