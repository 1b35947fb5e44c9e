import { z } from "zod";
import { address, duration, place, word } from "./values.ts";

/** The longest that S3 and R2 honour a signature. */
const MAX_LINK_MS = 7 * 24 * 3_600_000;

/** Where `drover generate` puts its zips. Credentials are never settings. */
export const generateSettings = {
  storage: z.strictObject({
    dir: place.optional(),
    bucket: word
      .refine((name) => /^\w[\w.-]*$/.test(name), "must be a bucket's name alone, such as my-zips")
      .optional(),
    endpoint: address.optional(),
    region: word
      .refine((name) => /^[\w-]+$/.test(name), "must be like auto or us-east-1")
      .optional(),
    prefix: word
      .refine(
        (path) => /^[\w./-]+$/.test(path) && !/(^|\/)\.*\/|(^|\/)\.+$/.test(path),
        "must be a plain path, such as projects/new",
      )
      .optional(),
    link_ttl: duration.refine((ms) => ms >= 1000 && ms <= MAX_LINK_MS, "must be from 1s to 168h"),
  }),
};

export const GENERATE_DEFAULTS = { storage: { link_ttl: "24h" } };
