import { access, constants } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { agentEnv } from "../../adapters/agents/environment.ts";
import { makeFolder } from "../../adapters/files/durable.ts";
import type { App } from "../../app/app.ts";
import { bucketIn, requireCredentials } from "../../app/bucket.ts";
import type { Config } from "../../app/config/schema.ts";
import { errorMessage, InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { Agent } from "../../steps/agent.ts";
import type { Store } from "../../steps/storage.ts";

/** Where the zip will go. All that needs no network is checked now, before anything is spent. */
export async function resolveStore(
  { cwd, env, home }: App,
  { storage }: Config,
  { out, agent }: { out: string | undefined; agent: Agent | undefined },
): Promise<Store> {
  const bucket = out === undefined ? bucketIn(storage) : null;
  if (!bucket) {
    const configured = storage.dir?.replace(/^~/, () => env.HOME || homedir());
    return {
      kind: "folder",
      dir: await writable(resolve(cwd, out ?? configured ?? join(home.dir, "archives"))),
    };
  }

  const secret = requireCredentials(
    env,
    remedy("Put the zip in a folder instead", "repeat_with", { out: null }),
  );
  const shared = variableHolding(secret, agent, env);
  if (shared) {
    const message = `The agent would be given the bucket's secret key, in ${shared}. Give the bucket a key of its own, in S3_ACCESS_KEY_ID and S3_SECRET_ACCESS_KEY.`;
    throw new InputError("storage_credentials", message);
  }
  return bucket;
}

/** An agent on Bedrock is given the AWS keys, and `pass_env` can name any. */
function variableHolding(
  secret: string,
  agent: Agent | null | undefined,
  env: NodeJS.ProcessEnv,
): string | undefined {
  if (!agent) return undefined;
  const [name] = Object.entries(agentEnv(agent, env)).find(([, it]) => it?.includes(secret)) ?? [];
  return name ?? variableHolding(secret, agent.terms?.failover, env);
}

async function writable(dir: string): Promise<string> {
  try {
    makeFolder(dir);
    await access(dir, constants.W_OK);
    return dir;
  } catch (error) {
    const message = `The zip cannot be put in ${dir} (${errorMessage(error)}).`;
    throw new InputError("invalid_folder", message, {
      remedies: [remedy("Name another folder", "repeat_with", { out: null })],
    });
  }
}
