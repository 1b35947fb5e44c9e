import { type ModelMessage, modelMessageSchema, type ToolResultPart } from "ai";
import { z } from "zod";
import { readText, writeDurably } from "../../files/durable.ts";
import type { Job } from "./protocol.ts";

const CHARS_PER_TOKEN = 4;

/** About what the largest costs, once an API has scaled it down. Its length says nothing. */
const TOKENS_PER_IMAGE = 1600;

const CUT_SHORT = "This call was interrupted. It may have done all, part or none of its work.";

const storedSchema = z.object({ messages: z.array(modelMessageSchema), tokens: z.number() });

type Stored = z.infer<typeof storedSchema>;

type Call = Pick<ToolResultPart, "toolCallId" | "toolName">;

/** A session's messages. Each is on disk before anything is done about it. */
export class Conversation {
  readonly #file: string;
  #stored: Stored;

  private constructor(file: string, stored: Stored) {
    this.#file = file;
    this.#stored = stored;
  }

  /** Null if the session should be there and cannot be read. */
  static async open({ file, resumed }: Job["session"]): Promise<Conversation | null> {
    const stored = resumed ? parse(await readText(file)) : { messages: [], tokens: 0 };
    if (!stored) return null;
    const conversation = new Conversation(file, stored);
    // An API refuses a conversation in which a call has no result.
    for (const call of unanswered(stored.messages)) {
      await conversation.answer(call, { type: "error-text", value: CUT_SHORT });
    }
    return conversation;
  }

  get messages(): readonly ModelMessage[] {
    return this.#stored.messages;
  }

  /** Its size as the API last counted it, with an estimate for what has been added since. */
  get tokens(): number {
    return this.#stored.tokens;
  }

  add(message: ModelMessage, counted = 0): Promise<void> {
    const tokens = counted || this.tokens + estimate(message);
    return this.#save({ messages: [...this.messages, message], tokens });
  }

  answer({ toolCallId, toolName }: Call, output: ToolResultPart["output"]): Promise<void> {
    return this.add({
      role: "tool",
      content: [{ type: "tool-result", toolCallId, toolName, output }],
    });
  }

  /** Gives whether there were any. */
  async dropImages(): Promise<boolean> {
    if (!this.messages.some((it) => imagesIn(it) > 0)) return false;
    await this.#save({ ...this.#stored, messages: this.messages.map(withoutImages) });
    return true;
  }

  replace(message: ModelMessage): Promise<void> {
    return this.#save({ messages: [message], tokens: estimate(message) });
  }

  #save(stored: Stored): Promise<void> {
    this.#stored = stored;
    return writeDurably(this.#file, JSON.stringify(stored));
  }
}

function parse(text: string | null): Stored | null {
  try {
    return storedSchema.parse(JSON.parse(text ?? ""));
  } catch {
    return null;
  }
}

function estimate(message: ModelMessage): number {
  const { length } = JSON.stringify(withoutImages(message).content);
  return Math.ceil(length / CHARS_PER_TOKEN) + imagesIn(message) * TOKENS_PER_IMAGE;
}

const imagesIn = (message: ModelMessage): number =>
  message.content.length - withoutImages(message).content.length;

function withoutImages(message: ModelMessage): ModelMessage {
  if (message.role !== "user" || typeof message.content === "string") return message;
  return { ...message, content: message.content.filter(({ type }) => type !== "image") };
}

function unanswered(messages: readonly ModelMessage[]): Call[] {
  const open = new Map<string, Call>();
  for (const { content } of messages) {
    for (const part of typeof content === "string" ? [] : content) {
      if (part.type === "tool-call") open.set(part.toolCallId, part);
      if (part.type === "tool-result") open.delete(part.toolCallId);
    }
  }
  return [...open.values()];
}
