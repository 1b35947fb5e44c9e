import { createHmac } from "node:crypto";
import type { HonoRequest } from "hono";
import { InputError } from "../kernel/errors.ts";
import { remedy } from "../kernel/remedy.ts";
import { isSame } from "./guard.ts";

// Standard Webhooks. Its signature covers the delivery's id, so a copy cannot be passed off as new.

const VARIABLE = "DROVER_WEBHOOK_SECRET";
const PREFIX = "whsec_";
const MIN_KEY_BYTES = 16;
const TOLERANCE_MS = 5 * 60_000;

/** Null where the webhook is off. */
export function webhookKey(env: NodeJS.ProcessEnv): Buffer | null {
  const secret = env[VARIABLE];
  if (!secret) return null;
  const key = secret.startsWith(PREFIX)
    ? Buffer.from(secret.slice(PREFIX.length), "base64")
    : Buffer.from(secret);
  if (key.length >= MIN_KEY_BYTES) return key;
  const message = `${VARIABLE} is shorter than ${MIN_KEY_BYTES} bytes. Make one with: echo whsec_$(openssl rand -base64 32)`;
  throw new InputError("invalid_config", message);
}

/** Gives the id of a delivery that is signed and recent. */
export function verifyDelivery(key: Buffer | null, request: HonoRequest, body: Buffer): string {
  if (!key) {
    const message = `The webhook is off. Start the server with ${VARIABLE} set.`;
    throw new InputError("unknown_route", message, {
      remedies: [remedy("Start the server", "serve", {})],
    });
  }
  const [id, timestamp, signatures] = ["id", "timestamp", "signature"].map((name) =>
    request.header(`webhook-${name}`),
  );
  const expected = createHmac("sha256", key)
    .update(`${id}.${timestamp}.`)
    .update(body)
    .digest("base64");
  if (!id || !timestamp || !signatures?.split(" ").some((it) => isSame(it, `v1,${expected}`))) {
    const message =
      "The delivery is not signed with this server's secret. It needs webhook-id, webhook-timestamp and webhook-signature, as Standard Webhooks has them.";
    throw new InputError("bad_signature", message);
  }
  if (Math.abs(Date.now() - Number(timestamp) * 1000) <= TOLERANCE_MS) return id;
  const message =
    "The delivery's timestamp is more than five minutes from this machine's clock. Sign it again, under the same id.";
  throw new InputError("bad_signature", message);
}
