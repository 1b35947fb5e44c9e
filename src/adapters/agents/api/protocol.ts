import { z } from "zod";
import type { Api, Permissions } from "../../../steps/agent.ts";
import type { ToolSettings } from "../../../steps/tool-settings.ts";
import type { Confinement } from "../../process/sandbox.ts";
import type { Image } from "../driver.ts";

// What passes between the driver and the loop that it starts: a job in, and JSON lines out.

export interface Job {
  readonly api: Api;
  readonly equipment: ToolSettings;
  /** It travels on stdin, so that no process has it in its environment. */
  readonly key: string | null;
  readonly model: string;
  readonly effort: string | null;
  readonly permissions: Permissions;
  readonly allow: readonly string[];
  readonly run: string;
  readonly cwd: string;
  readonly top: string;
  /** Null where its commands run unconfined. */
  readonly confinement: Confinement | null;
  readonly documentsDir: string;
  readonly session: { readonly id: string; readonly file: string; readonly resumed: boolean };
  readonly prompt: string;
  readonly images: readonly Image[];
  readonly texts: { readonly system: string; readonly compact: string; readonly compacted: string };
}

export const lineSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal(["action", "output", "denial", "reply"]), text: z.string() }),
  z.object({
    type: z.literal("note"),
    code: z.enum(["hook_decision", "model_fallback", "compacted", "image_not_shown"]),
    message: z.string(),
  }),
  z.object({
    type: z.literal("request"),
    asked: z.string(),
    answered: z.string(),
    tokens: z.object({
      inputTokens: z.number(),
      cachedTokens: z.number(),
      outputTokens: z.number(),
    }),
    /** Those of the input tokens that were written to the cache. */
    written: z.number(),
  }),
  z.object({
    type: z.literal("failure"),
    detail: z.string(),
    status: z.number().nullable(),
    untilMs: z.number().optional(),
  }),
  z.object({ type: z.literal("alive") }),
  // A fault is not the API's, so its words say nothing of limits or logins.
  z.object({ type: z.literal(["lost", "fault"]), detail: z.string() }),
]);

export type Line = z.infer<typeof lineSchema>;

export type Tell = (line: Line) => void;
