import type { RunCommand } from "../kernel/decide-run.ts";
import { InputError } from "../kernel/errors.ts";
import { showRun } from "../kernel/remedy.ts";
import type { Answer } from "../kernel/waits.ts";
import type { App } from "./app.ts";
import { editSetting } from "./config/settings.ts";
import { controlOf } from "./kinds.ts";
import type { Asked, RunView } from "./run-view.ts";
import { requireFitting } from "./text-limit.ts";

/** The run as it is with only the question that `step` asks. */
export function askedBy(run: RunView, step: string | undefined): RunView {
  if (step === undefined) return run;
  return { ...run, question: run.questions.find((it) => it.step === step) ?? null };
}

export function openQuestion({ id, question }: RunView): Asked {
  if (question) return question;
  const message = `Run ${id} has no such question.`;
  throw new InputError("no_question", message, { remedies: [showRun(id)] });
}

/** An option's label picks it, and so does its id as the first word. The rest, or else all of it, is free text. */
export function readAnswer({ options }: Asked, words: readonly string[]): Answer {
  const whole = words.join(" ").trim().toLowerCase();
  const named = options.find(({ label }) => label.toLowerCase() === whole);
  if (named) return { option: named.id, text: null };
  // A one-letter id is also a word that a sentence can start with, so it must stand alone.
  const option =
    options.find(({ id }) => id === (id.length > 2 ? words[0]?.trim().toLowerCase() : whole))?.id ??
    null;
  return { option, text: (option ? words.slice(1) : words).join(" ").trim() || null };
}

/** Names the question, so that an answer can never land on a later one. */
export async function sendAnswer(app: App, run: RunView, answer: Answer): Promise<void> {
  requireFitting(answer.text ?? "", "The answer");
  const asked = openQuestion(run);
  const { run: asker, key, reason } = asked;
  await (await controlOf(app, run)).checkAnswer?.(app, asked, answer);
  const command: RunCommand = { type: "answer", key, ...answer };
  await app.engine.send(asker, command);
  // This is a fact about the machine, so it is asked once and not once per run.
  if (reason.code === "sandbox_unavailable") {
    await editSetting(app, { key: "sandbox_fallback", text: answer.option, user: true });
  }
}
