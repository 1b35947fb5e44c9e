import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { folderStore, type Store } from "../../adapters/files/store.ts";
import { bucketStore } from "../../adapters/storage/bucket-store.ts";
import { DroverError, errorMessage, InputError } from "../../kernel/errors.ts";
import type { Settings } from "../../runtime/cluster/contract.ts";
import { bucketIn, requireCredentials } from "../bucket.ts";
import type { Config } from "../config/schema.ts";
import type { Home } from "../home.ts";

const KEY = "DROVER_TEMPORAL_API_KEY";

/** `users` is the config without the repository's part. */
export function settingsOf({ temporal }: Config, users: Config, env: NodeJS.ProcessEnv): Settings {
  const { address, namespace, task_queue, lost_after, tls, tls_ca, tls_cert, tls_key } = temporal;
  const apiKey = env[KEY]?.trim() || undefined;
  // A cloned repository must not be able to say where the user's key is sent, or how.
  const differs = address !== users.temporal.address || tls !== users.temporal.tls;
  if (apiKey && differs) {
    const message = `The repository's config says how Temporal is reached (${address}), and ${KEY} goes only where you say. If that is right, put \`temporal.address\` and \`temporal.tls\` in your own config.`;
    throw new InputError("invalid_config", message);
  }
  if (!tls_cert !== !tls_key)
    throw new InputError(
      "invalid_config",
      "Set both temporal.tls_cert and temporal.tls_key, or neither.",
    );
  const read = (name: string, path: string | undefined): Buffer | undefined => {
    try {
      return path ? readFileSync(path.replace(/^~/, () => env.HOME || homedir())) : undefined;
    } catch (error) {
      const message = `temporal.${name} cannot be read (${errorMessage(error)}). Correct that path.`;
      throw new InputError("invalid_config", message);
    }
  };
  const files = {
    ca: read("tls_ca", tls_ca),
    cert: read("tls_cert", tls_cert),
    key: read("tls_key", tls_key),
  };
  return {
    ...{ address, namespace, apiKey, taskQueue: task_queue, lostAfterMs: lost_after },
    tls: (tls ?? Boolean(apiKey || tls_ca || tls_cert)) ? files : null,
  };
}

export function storeOf({ storage }: Config, home: Home, env: NodeJS.ProcessEnv): Store {
  const bucket = bucketIn(storage);
  if (!bucket) return folderStore(home.shared);
  requireCredentials(env);
  return bucketStore(bucket, env);
}

export function unreachable({ address, namespace }: Settings, cause: unknown): DroverError {
  if (cause instanceof DroverError) return cause;
  let root = cause;
  while (root instanceof Error && root.cause) root = root.cause;
  const message = `Temporal at ${address}, namespace ${namespace}, could not be used (${errorMessage(root)}). Check that it is up, and the \`temporal\` settings. Nothing recorded is lost.`;
  return new DroverError("temporal_unavailable", message, { cause });
}
