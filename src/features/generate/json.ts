import { z } from "zod";
import { amount, text, texts, time } from "../../client/parts.ts";

export const generate = z.object({
  type: text,
  state: text,
  failedIn: text.nullable(),
  step: text.nullable(),
  upload: z.object({ location: text, expiresAt: time.nullable() }).nullable(),
  patches: amount,
  passed: texts,
  errors: z.array(
    z.object({
      step: text,
      file: text.nullable(),
      line: amount.nullable(),
      code: text,
      message: text,
    }),
  ),
  archive: z.object({ sha256: text, bytes: amount, files: amount }).nullable(),
  link: text.nullable(),
});
