import type { ModelMessage } from "ai";
import type { Conversation } from "./conversation.ts";
import { type Answer, isOverflow, type Model } from "./model.ts";
import type { Job } from "./protocol.ts";
import { shorten } from "./tool.ts";

const FULL_AT = 0.8;
/** Well under what a token holds, so that the record fits with room for its summary. */
const RECORD_CHARS_PER_TOKEN = 2;
const MAX_PART_CHARS = 4000;

/** A summary of a single exchange would free nothing. */
export function isNearlyFull({ tokens, messages }: Conversation, { api }: Job): boolean {
  return tokens > api.contextWindow * FULL_AT && messages.length > 3;
}

/** Replaces the conversation with the model's summary of it, and the turn's prompt in full. */
export async function compact(conversation: Conversation, model: Model, job: Job): Promise<void> {
  const record = conversation.messages.map(inWords).join("\n\n");
  const summarize = (most: number): Promise<Answer> =>
    model.ask({
      system: job.texts.compact,
      tools: {},
      messages: [{ role: "user", content: shorten(record, most) }],
    });
  const room = Math.min(record.length, job.api.contextWindow * RECORD_CHARS_PER_TOKEN);
  const { text } = await summarize(room).catch((error: unknown) => {
    if (!isOverflow(error)) throw error;
    return summarize(room / 4);
  });
  if (!text.trim())
    throw new Error("the conversation is too long, and the model gave no summary of it");
  const content = `${job.texts.compacted}\n\n<notes>\n${text}\n</notes>\n\n${job.prompt}`;
  await conversation.replace({ role: "user", content });
}

function inWords({ role, content }: ModelMessage): string {
  if (typeof content === "string") return `[${role}]\n${content}`;
  const parts = content.flatMap((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "tool-call") return `${part.toolName} ${JSON.stringify(part.input)}`;
    return part.type === "tool-result" && "value" in part.output ? String(part.output.value) : [];
  });
  return `[${role}]\n${parts.map((part) => shorten(part, MAX_PART_CHARS)).join("\n")}`;
}
