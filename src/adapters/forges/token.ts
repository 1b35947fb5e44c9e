import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { HostedAddress } from "../../steps/forge.ts";
import type { World } from "../files/world.ts";
import { withoutTokens } from "../process/environment.ts";
import { isGitHubsOwn, names } from "./address.ts";

// A repository's remote can name any server, so each token goes only to the host that it is for.

const GH_TIMEOUT_MS = 15_000;

/** Each variable that holds a token for a server of one's own, with the one that names that server. */
const SELF_HOSTED = {
  github: { GH_ENTERPRISE_TOKEN: "GH_HOST", GITHUB_ENTERPRISE_TOKEN: "GH_HOST" },
  gitea: { GITEA_TOKEN: "GITEA_HOST", FORGEJO_TOKEN: "FORGEJO_HOST" },
} as const;

const siteOf = (api: string): string => new URL(api).host.replace(/^api\./, "");

/** The API is on another host than the remote only where the user's own settings put it there. */
function variableFor(
  env: NodeJS.ProcessEnv,
  { kind, api, host }: HostedAddress,
): string | undefined {
  const site = siteOf(api);
  const variables =
    kind === "github" && isGitHubsOwn(site)
      ? ["GH_TOKEN", "GITHUB_TOKEN"]
      : Object.entries(SELF_HOSTED[kind])
          .filter(([, server]) => names(env[server], site) || names(env[server], host))
          .map(([name]) => name);
  return variables.find((name) => env[name]?.trim());
}

export function tokenAdvice({ kind, api }: HostedAddress): string {
  const site = siteOf(api);
  if (kind === "gitea")
    return `Set GITEA_HOST to ${site}, and GITEA_TOKEN to a token of that server that can write to repositories and issues.`;
  const what = isGitHubsOwn(site) ? "GH_TOKEN" : `GH_HOST to ${site} and GH_ENTERPRISE_TOKEN`;
  return `Run \`gh auth login\`, or set ${what} to a token that can write contents and pull requests.`;
}

export async function findToken(world: World, address: HostedAddress): Promise<string | null> {
  const { env, secrets } = world;
  const given = variableFor(env, address);
  if (given) return env[given]?.trim() ?? null;
  if (address.kind !== "github") return null;
  const args = ["auth", "token", "--hostname", siteOf(address.api)];
  // `gh` would answer with GH_ENTERPRISE_TOKEN for any host at all.
  const options = { env: withoutTokens(env), timeout: GH_TIMEOUT_MS };
  const asked = await promisify(execFile)("gh", args, options).catch(() => null);
  const token = asked?.stdout.trim() || null;
  if (token) secrets.learn({ GH_TOKEN: token });
  return token;
}

/**
 * Has git send the token to the forge's own web server, and nowhere else. It is in the environment,
 * because arguments are public and a credential helper would store it. SSH remotes use the user's key.
 */
export function signIn(
  env: NodeJS.ProcessEnv,
  { kind, api, host }: HostedAddress,
  token: string,
): NodeJS.ProcessEnv {
  const isNamed = Object.entries(SELF_HOSTED[kind]).some(
    ([name, server]) => names(env[server], host) && env[name]?.trim() === token,
  );
  if (!isNamed && host !== siteOf(api) && host !== new URL(api).host) return {};
  const key = `http.${new URL(api).protocol}//${host}/.extraHeader`;
  const basic = Buffer.from(`x-access-token:${token}`).toString("base64");
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  // The empty value drops a header that a CI checkout has set.
  const settings = ["", `Authorization: Basic ${basic}`].flatMap((value, index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...Object.fromEntries(settings), GIT_CONFIG_COUNT: String(first + 2) };
}
