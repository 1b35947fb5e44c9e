import { z } from "zod";
import { consult } from "../../adapters/agents/consult.ts";
import { resolveAgent } from "../../app/agents.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import type { EffectContext } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { clip } from "../../kernel/text.ts";
import { choiceNamed, type Prompt } from "../../steps/pane-prompt.ts";
import { forbiddenIn } from "./look.ts";
import type { Judgment } from "./machine/contracts.ts";

const verdictShape = z.object({
  class: z.enum(["routine", "strategic", "undeterminable"]),
  option: z.union([z.string(), z.number()]).nullish(),
  text: z.string().nullish(),
  reason: z.string().default(""),
});

/**
 * Puts one question to the `operator` role, which has no tools. `data` goes in as JSON, so nothing
 * in it can pass for a part of the prompt. Gives null for a reply that is not of the shape.
 */
export async function askOperator<T>(
  app: App,
  asking: { template: string; data: Readonly<Record<string, unknown>>; shape: z.ZodType<T> },
  context: EffectContext,
): Promise<T | null> {
  const config = await loadConfig(app.env, null);
  const { session, workers, profiles } = config.agent;
  // An agent that merely happens to be installed is not spent unasked.
  if (!(profiles?.operator ?? session ?? workers)) {
    const message =
      "No model is configured to judge it (agent.profiles.operator in your own config)";
    throw new DroverError("no_judge", message);
  }
  const agent = resolveAgent("operator", { config, env: app.env, root: app.home.dir, flags: {} });
  const values = Object.entries(asking.data).map(([name, it]) => [
    name,
    JSON.stringify(it, null, 1),
  ]);
  const reply = await consult(
    app.world,
    { agent, template: asking.template, values: Object.fromEntries(values) },
    context,
  );
  try {
    return asking.shape.parse(
      JSON.parse(reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1)),
    );
  } catch {
    return null;
  }
}

/** Whatever the judge says, it can only pick what is on the screen, or give one plain line. */
export async function judgePrompt(
  app: App,
  prompt: Prompt,
  context: EffectContext,
): Promise<Judgment> {
  const data = {
    question: {
      screen: prompt.text.split("\n"),
      options: prompt.choices.map(({ label }) => label),
    },
  };
  const verdict = await askOperator(
    app,
    { template: "operator", data, shape: verdictShape },
    context,
  );
  if (!verdict) throw new DroverError("judge_unclear", "The judge's reply could not be read");
  const { option, text } = verdict;
  const judgment = { class: verdict.class, reason: clip(verdict.reason, 300), reply: null };
  if (prompt.kind === "menu") {
    const choice =
      option === null || option === undefined ? null : choiceNamed(prompt, String(option));
    return choice === null ? judgment : { ...judgment, reply: { choice } };
  }
  const isPlain = text && /^[^\p{Cc}!/][^\p{Cc}`$;|&]{0,199}$/u.test(text);
  const config = await loadConfig(app.env, null);
  return isPlain && !forbiddenIn(config, text, null) ? { ...judgment, reply: { text } } : judgment;
}
