import { z } from "zod";
import { free, unchanged } from "./free.ts";
import { duration, place, word, yesOrNo } from "./values.ts";

const name = word.refine((it) => /^\w[\w.-]{0,99}$/.test(it), "must be letters, digits, ., _ or -");

/** The API key is never a setting. */
export const engineSettings = {
  engine: free(z.enum(["embedded", "temporal"]), unchanged),
  temporal: z.strictObject({
    address: word.refine(
      (it) => /^([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?$/i.test(it),
      "must be host:port, such as localhost:7233",
    ),
    namespace: name,
    task_queue: name,
    lost_after: duration.refine((ms) => ms >= 3000, "must be 3s or more"),
    tls: yesOrNo.optional(),
    tls_ca: place.optional(),
    tls_cert: place.optional(),
    tls_key: place.optional(),
  }),
};

export const ENGINE_DEFAULTS = {
  engine: "embedded" as const,
  temporal: {
    address: "localhost:7233",
    namespace: "default",
    task_queue: "drover",
    lost_after: "30s",
  },
};
