import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { HostedAddress } from "../../steps/forge.ts";
import type { World } from "../files/world.ts";
import type { Git } from "../git/git.ts";
import { childEnv } from "../process/environment.ts";

const GH_TIMEOUT_MS = 15_000;

interface Told {
  readonly kind?: HostedAddress["kind"] | "local" | undefined;
  readonly api_url?: string | undefined;
}

/** The forge that the repository's `origin`, or else its first remote, leads to. Null if none is known. */
export async function findForge(git: Git, told: Told): Promise<HostedAddress | null> {
  const remotes = (await git.run(["remote"])).split("\n").filter(Boolean);
  const remote = remotes.includes("origin") ? "origin" : remotes[0];
  if (!remote) return null;
  // `insteadOf` can turn a short name into an address, and also an address into a mirror's.
  const urls = [
    await git.ask(["remote", "get-url", "--", remote]),
    await git.ask(["config", `remote.${remote}.url`]),
  ];
  return urls.map((url) => addressOf(remote, url ?? "", told, git.env)).find(Boolean) ?? null;
}

export function addressOf(
  remote: string,
  url: string,
  told: Told,
  env: NodeJS.ProcessEnv,
): HostedAddress | null {
  const spelt = url.includes("://") ? url : url.replace(/^([^/:]+):\/?/, "ssh://$1/");
  if (!URL.canParse(spelt)) return null;
  const { protocol, host: withPort, hostname, pathname } = new URL(spelt);
  const path = pathname.replace(/(\.git)?\/*$/, "").split("/");
  if (!hostname || path.length < 3) return null;
  const isWeb = protocol.startsWith("http");
  const host = (isWeb ? withPort : hostname)
    .toLowerCase()
    .replace(/^(ssh|www)\.(?=github\.com$)/, "");
  const kind = told.kind ?? kindOf(host, env);
  if (!kind || kind === "local") return null;

  const web = isWeb ? `${protocol}//${host}${path.slice(0, -2).join("/")}` : `https://${host}`;
  const onGitHub = isGitHubsOwn(host) ? `https://api.${host}` : `${web}/api/v3`;
  const api = told.api_url?.replace(/\/+$/, "") ?? (kind === "gitea" ? `${web}/api/v1` : onGitHub);
  return { kind, remote, host, api, project: path.slice(-2).join("/") };
}

const isGitHubsOwn = (host: string): boolean => host === "github.com" || host.endsWith(".ghe.com");

function kindOf(host: string, env: NodeJS.ProcessEnv): HostedAddress["kind"] | null {
  if (isGitHubsOwn(host) || host === env.GH_HOST || /^github\.[^.]+\./.test(host)) return "github";
  return /^(codeberg\.org$|gitea\.|forgejo\.)/.test(host) ? "gitea" : null;
}

/** As `gh` has it, a token for github.com is never sent to another server. */
function tokenVariables({ kind, api }: HostedAddress): readonly string[] {
  if (kind === "gitea") return ["GITEA_TOKEN", "FORGEJO_TOKEN"];
  return isGitHubsOwn(siteOf(api))
    ? ["GH_TOKEN", "GITHUB_TOKEN"]
    : ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
}

const siteOf = (api: string): string => new URL(api).host.replace(/^api\./, "");

export function tokenAdvice(address: HostedAddress): string {
  const [name] = tokenVariables(address);
  return address.kind === "gitea"
    ? `Set ${name} to a token that can write to repositories and issues.`
    : `Run \`gh auth login\`, or set ${name} to a token that can write contents and pull requests.`;
}

export async function findToken(world: World, address: HostedAddress): Promise<string | null> {
  const { env, secrets } = world;
  const given = tokenVariables(address).find((name) => env[name]?.trim());
  if (given) return env[given]?.trim() ?? null;
  if (address.kind !== "github") return null;
  const args = ["auth", "token", "--hostname", siteOf(address.api)];
  const options = { env: childEnv(env), timeout: GH_TIMEOUT_MS };
  const asked = await promisify(execFile)("gh", args, options).catch(() => null);
  const token = asked?.stdout.trim() || null;
  if (token) secrets.learn({ GH_TOKEN: token });
  return token;
}
