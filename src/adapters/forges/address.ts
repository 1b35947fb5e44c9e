import { HOSTED_FORGES, type HostedAddress } from "../../steps/forge.ts";
import type { Git } from "../git/git.ts";
import { FORGES } from "./all.ts";
import { names } from "./host-name.ts";
import { hostBehind } from "./ssh-alias.ts";

/** Above a host whose name suggests a forge, which is above any other domain. */
const CERTAIN = 3;

export interface Told {
  readonly kind?: HostedAddress["kind"] | "local" | undefined;
  readonly api_url?: string | undefined;
}

/** The forge that the repository's `origin`, or else its first remote, leads to. Null if none is known. */
export async function findForge(git: Git, told: Told): Promise<HostedAddress | null> {
  const remotes = (await git.run(["remote"])).split("\n").filter(Boolean);
  const remote = remotes.includes("origin") ? "origin" : remotes[0];
  return remote ? forgeAt(git, remote, told) : null;
}

export async function forgeAt(git: Git, remote: string, told: Told): Promise<HostedAddress | null> {
  // `insteadOf` can turn a short name into an address, and also an address into a mirror's.
  const urls = [
    await git.ask(["remote", "get-url", "--", remote]),
    await git.ask(["config", `remote.${remote}.url`]),
  ];
  for (const url of urls) {
    const address = await forgeBehind(git, { remote, url: url ?? "" }, told);
    if (address) return address;
  }
  return null;
}

export async function forgeBehind(
  { env }: Git,
  { remote, url }: { remote: string; url: string },
  told: Told,
): Promise<HostedAddress | null> {
  return addressOf(remote, await withoutAlias(url, env), told, env);
}

const spelledOut = (url: string): string =>
  url.includes("://") ? url : url.replace(/^([^/:]+):\/?/, "ssh://$1/");

const siteOf = (host: string): string =>
  host.toLowerCase().replace(/^(ssh|altssh|www)\.(?=git(hub|lab)\.com$)/, "");

/**
 * An SSH config may hold an alias for a forge, or send a forge's real name through a gateway. So
 * the host that it gives is taken only if that is more surely a forge's than the name as written.
 */
async function withoutAlias(url: string, env: NodeJS.ProcessEnv): Promise<string> {
  if (!URL.canParse(spelledOut(url))) return url;
  const parsed = new URL(spelledOut(url));
  const written = sureness(parsed.hostname, env);
  if (!parsed.protocol.includes("ssh") || written === CERTAIN) return url;
  const host = await hostBehind(parsed.hostname, env);
  return host && sureness(host, env) > written ? `ssh://${host}${parsed.pathname}` : url;
}

function sureness(name: string, env: NodeJS.ProcessEnv): number {
  const host = siteOf(name);
  const isMakers = HOSTED_FORGES.some((kind) => FORGES[kind].makersVariables?.(host, env));
  if (isMakers || namedKind(host, env)) return CERTAIN;
  return [kindOf(host, env), /\.[a-z]+$/.test(host)].filter(Boolean).length;
}

export function addressOf(
  remote: string,
  url: string,
  told: Told,
  env: NodeJS.ProcessEnv,
): HostedAddress | null {
  const spelt = spelledOut(url);
  if (!URL.canParse(spelt)) return null;
  const { protocol, host: withPort, hostname, pathname } = new URL(spelt);
  const path = pathname.replace(/(\.git)?(?<!\/)\/*$/, "").split("/");
  if (!hostname || path.length < 3) return null;
  const isWeb = protocol.startsWith("http");
  const host = siteOf(isWeb ? withPort : hostname);
  const kind = told.kind ?? kindOf(host, env);
  if (!kind || kind === "local") return null;

  const whole = { protocol: isWeb ? protocol : null, host, path: path.slice(1).join("/") };
  const { web, project } = FORGES[kind].locate?.(whole, { env, apiUrl: told.api_url }) ?? {
    web: isWeb ? `${protocol}//${host}${path.slice(0, -2).join("/")}` : `https://${host}`,
    project: path.slice(-2).join("/"),
  };
  const api = told.api_url?.replace(/\/+$/, "") ?? FORGES[kind].api(web, host);
  return { kind, remote, host, api, project };
}

/** The project whose own page this is, on a forge that is known already. */
export function projectAt({ kind, remote, api }: HostedAddress, page: string): string | undefined {
  return addressOf(remote, page, { kind, api_url: api }, {})?.project;
}

/** What the user's variables say of a host comes before what its name suggests. */
function kindOf(host: string, env: NodeJS.ProcessEnv): HostedAddress["kind"] | null {
  return namedKind(host, env) ?? HOSTED_FORGES.find((it) => FORGES[it].recognises(host)) ?? null;
}

function namedKind(host: string, env: NodeJS.ProcessEnv): HostedAddress["kind"] | undefined {
  return HOSTED_FORGES.find((kind) =>
    Object.values(FORGES[kind].selfHosted).some((server) => names(env[server], host)),
  );
}
