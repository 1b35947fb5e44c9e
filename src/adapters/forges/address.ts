import { HOSTED_FORGES, type HostedAddress } from "../../steps/forge.ts";
import type { Git } from "../git/git.ts";
import { FORGES } from "./all.ts";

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
  const api = told.api_url?.replace(/\/+$/, "") ?? FORGES[kind].api(web, host);
  return { kind, remote, host, api, project: path.slice(-2).join("/") };
}

/** Whether a variable such as `GH_HOST` names this host, by itself or in an address. */
export function names(value: string | undefined, host: string): boolean {
  return (
    value
      ?.trim()
      .toLowerCase()
      .replace(/^https?:\/\/|\/.*/g, "") === host
  );
}

/** What the user's variables say of a host comes before what its name suggests. */
function kindOf(host: string, env: NodeJS.ProcessEnv): HostedAddress["kind"] | null {
  const isNamed = (kind: HostedAddress["kind"]): boolean =>
    Object.values(FORGES[kind].selfHosted).some((server) => names(env[server], host));
  return (
    HOSTED_FORGES.find(isNamed) ?? HOSTED_FORGES.find((it) => FORGES[it].recognises(host)) ?? null
  );
}
