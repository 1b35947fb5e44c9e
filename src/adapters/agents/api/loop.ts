import type { ModelMessage, ToolResultPart, ToolSet, TypedToolCall } from "ai";
import { errorMessage } from "../../../kernel/errors.ts";
import { clip } from "../../../kernel/text.ts";
import { compact, isNearlyFull } from "./compaction.ts";
import { Conversation } from "./conversation.ts";
import { fileTools } from "./file-tools.ts";
import { guarded } from "./guarded.ts";
import { Instructions } from "./instructions.ts";
import { mcpTools } from "./mcp.ts";
import { type Answer, isOverflow, Model } from "./model.ts";
import type { Job, Tell } from "./protocol.ts";
import { shellTools } from "./shell-tools.ts";
import { Denied, MAX_RESULT_CHARS, shorten, type Tools } from "./tool.ts";

const MAX_REQUESTS = 500;

const REFUSES_IMAGE = /\bimage|\bvision\b|multi-?modal/i;

const CUT_OFF = {
  type: "error-text",
  value: "Your reply met its length limit in the middle of this call. Do it in smaller pieces.",
} as const;

/** One turn: asks the model, and runs the tools that it calls, until it calls none. */
export async function runLoop(job: Job, tell: Tell): Promise<void> {
  const conversation = await Conversation.open(job.session);
  if (!conversation)
    return tell({ type: "lost", detail: `${job.session.file} is missing or damaged` });
  await conversation.add(promptOf(job));

  const instructions = new Instructions(job);
  const system = job.texts.system + (await instructions.unseenFor(job.cwd));
  const all = { ...fileTools(job, instructions), ...shellTools(job), ...(await mcpTools(job)) };
  const tools = guarded(all, job, tell);
  const model = new Model(job, tell);
  const ask = (): Promise<Answer> =>
    model.ask({ system, tools, messages: conversation.messages }).catch(async (error: unknown) => {
      if (!REFUSES_IMAGE.test(errorMessage(error)) || !(await conversation.dropImages()))
        throw error;
      const message = `The model would not take an attached image, so it goes on without: ${clip(errorMessage(error), 200)}`;
      tell({ type: "note", code: "image_not_shown", message });
      return ask();
    });
  const makeRoom = async (): Promise<void> => {
    await compact(conversation, model, job);
    instructions.forgetNested();
    tell({
      type: "note",
      code: "compacted",
      message: "The conversation filled the context window, so a summary replaced it.",
    });
  };

  for (let request = 0; request < MAX_REQUESTS; request++) {
    if (isNearlyFull(conversation, job)) await makeRoom();
    const answer = await ask().catch(async (error: unknown) => {
      if (!isOverflow(error) || conversation.messages.length === 1) throw error;
      await makeRoom();
      return ask();
    });
    if (answer.message) await conversation.add(answer.message, answer.tokens);
    if (answer.text) tell({ type: "output", text: answer.text });
    if (answer.calls.length === 0) {
      if (answer.cutBy) throw new Error(`the model's reply was cut off (${answer.cutBy})`);
      if (request === 0 && !answer.text.trim()) throw new Error("the model said and did nothing");
      return tell({ type: "reply", text: answer.text });
    }
    for (const call of answer.calls) {
      const isCut = call.invalid && answer.cutBy === "length";
      await conversation.answer(call, isCut ? CUT_OFF : await runTool(call, tools, tell));
    }
  }
  throw new Error(`the model was still calling tools after ${MAX_REQUESTS} requests`);
}

function promptOf({ prompt, images }: Job): ModelMessage {
  if (images.length === 0) return { role: "user", content: prompt };
  const shown = images.map(({ mediaType, data }) => ({
    type: "image" as const,
    mediaType,
    image: data,
  }));
  return { role: "user", content: [...shown, { type: "text", text: prompt }] };
}

/** A tool's failure goes to the model, which can often put it right. */
async function runTool(
  call: TypedToolCall<ToolSet>,
  tools: Tools,
  tell: Tell,
): Promise<ToolResultPart["output"]> {
  const tool = tools[call.toolName];
  if (!tool || call.invalid)
    return { type: "error-text", value: shorten(errorMessage(call.error), MAX_RESULT_CHARS) };
  const label = clip(tool.label(call.input), 200);
  tell({ type: "action", text: label });
  try {
    return {
      type: "text",
      value: shorten(await tool.run(call.input), MAX_RESULT_CHARS) || "(empty)",
    };
  } catch (error) {
    if (error instanceof Denied) tell({ type: "denial", text: label });
    return { type: "error-text", value: shorten(errorMessage(error), MAX_RESULT_CHARS) };
  }
}
