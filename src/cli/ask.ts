import { isCancel, select, text } from "@clack/prompts";
import type { Answer, Question } from "../kernel/waits.ts";
import { withCommands } from "./render/commands.ts";
import { safe } from "./render/style.ts";

const OWN_WORDS = "own words";
const LATER = "later";

/** Asks on the terminal. `later` leaves the question open, and `interrupted` is Ctrl-C. */
export async function ask(question: Question): Promise<Answer | "later" | "interrupted"> {
  const choice = await select({
    message: safe(
      [withCommands(question.reason), ...question.details.map((it) => `- ${it}`)].join("\n"),
    ),
    options: [
      ...(question.text ? [{ value: OWN_WORDS, label: `Type ${question.text}` }] : []),
      ...question.options.map(({ id, label }) => ({ value: id, label })),
      { value: LATER, label: "Decide later" },
    ],
  });
  if (isCancel(choice)) return "interrupted";
  if (choice === LATER) return LATER;
  if (choice !== OWN_WORDS) return { option: choice, text: null };
  const words = await text({
    message: "Your answer",
    validate: (value) =>
      value?.trim() ? undefined : "Type something, or press Ctrl-C to leave it open.",
  });
  return isCancel(words) ? "interrupted" : { option: null, text: words.trim() };
}

/** Gives nothing for a person who would rather go unchecked. */
export async function chooseCheck(
  lead: string,
  commands: readonly string[],
): Promise<string | undefined> {
  const choice = await select({
    message: `${lead} What should a change have to pass?`,
    options: [
      ...commands.map((value) => ({ value, label: value })),
      { value: "", label: "Nothing: let it end unchecked" },
    ],
  });
  if (isCancel(choice)) process.exit(130);
  return choice || undefined;
}
