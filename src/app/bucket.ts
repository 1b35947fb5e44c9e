import { type BucketAddress, credentialsIn, NO_CREDENTIALS } from "../adapters/storage/s3.ts";
import { InputError } from "../kernel/errors.ts";
import type { Remedy } from "../kernel/remedy.ts";
import type { Config } from "./config/schema.ts";

// The bucket that the config names. Generated projects and Temporal's workers both use it.

/** Gives the secret key. */
export function requireCredentials(env: NodeJS.ProcessEnv, ...remedies: Remedy[]): string {
  const secret = credentialsIn(env)?.secretAccessKey;
  if (!secret) throw new InputError("storage_credentials", NO_CREDENTIALS, { remedies });
  return secret;
}

export function bucketIn(storage: Config["storage"]): BucketAddress | null {
  const { bucket, endpoint, prefix, link_ttl: linkTtlMs } = storage;
  if (endpoint && !bucket)
    throw new InputError("invalid_config", "storage.endpoint is set, so set storage.bucket too.");
  if (!bucket) return null;
  const region = storage.region ?? "us-east-1";
  return {
    kind: "s3",
    endpoint: endpoint ?? `https://s3.${region}.amazonaws.com`,
    region,
    bucket,
    prefix: prefix ? prefix.replace(/\/?$/, "/") : "",
    linkTtlMs,
  };
}
