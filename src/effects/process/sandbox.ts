import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "../../steps/workspace.ts";
import { makeFolder } from "../files/durable.ts";
import { lastLines } from "./output.ts";
import { which } from "./which.ts";

/** Under the home folder. Only what exists is hidden. */
const CREDENTIALS = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker/config.json", ".password-store"],
  ...[".netrc", ".npmrc", ".pypirc", ".git-credentials", ".cargo/credentials.toml", ".vault-token"],
  ...[".claude", ".claude.json", ".codex", ".gemini", ".local/share/opencode"],
  ...["gh", "glab-cli", "tea", "gcloud", "op", "rclone", "git/credentials"].map(
    (name) => `.config/${name}`,
  ),
  ...[".local/share/keyrings", "Library/Keychains", ".cache/huggingface/token"],
];

/**
 * Where package managers and compilers keep what they fetch and build, by the program that uses
 * each. A confined command could not make one, so it is made if that program is installed.
 */
const CACHES: Readonly<Record<string, readonly string[]>> = {
  sh: [".cache", ".npm", ...(process.platform === "darwin" ? ["Library/Caches"] : [])],
  yarn: [".yarn/berry"],
  pnpm: [".local/share/pnpm/store"],
  bun: [".bun/install/cache"],
  uv: [".local/share/uv/python"],
  cargo: [".cargo/registry", ".cargo/git"],
  go: ["go/pkg"],
  mvn: [".m2/repository"],
  java: [".gradle"],
  dotnet: [".nuget", ".dotnet", ".local/share/NuGet"],
};

const SEATBELT = "/usr/bin/sandbox-exec";

/** One command's sandbox. */
export interface Confinement extends Sandbox {
  /** Folders that it may write to, even inside a hidden one. */
  readonly folders: readonly string[];
  /** Paths that it may read and not write, even inside a hidden or a writable folder. */
  readonly readOnly: readonly string[];
}

const BUBBLE = [
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"],
  ...["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"],
];

let probed: string | null | undefined;

/** Why no command can be confined on this machine, or null if one can. */
export function sandboxGap(env: NodeJS.ProcessEnv): string | null {
  if (process.platform === "darwin") return existsSync(SEATBELT) ? null : `${SEATBELT} is missing.`;
  if (process.platform !== "linux") return "Drover has a sandbox only on Linux and macOS.";
  const bwrap = which("bwrap", env);
  if (!bwrap) return "Drover's sandbox needs the package bubblewrap. Install it to get one.";
  if (probed === undefined) {
    const { status, stderr } = spawnSync(bwrap, [...BUBBLE, "/bin/true"], {
      encoding: "utf8",
      env,
    });
    probed = status === 0 ? null : `Drover's sandbox cannot start: ${lastLines(stderr ?? "", 1)}`;
  }
  return probed;
}

/** The same command, confined. Call it only where `sandboxGap` gives null. */
export function confined(
  argv: readonly string[],
  confinement: Confinement,
  env: NodeJS.ProcessEnv,
): string[] {
  const rules = rulesOf(confinement, env);
  const { network } = confinement;
  if (process.platform !== "darwin")
    return [...bubblewrap(rules, network, { argv, env }), "--", ...argv];
  const temporary = realPaths(["/dev", "/private/tmp", env.TMPDIR], env);
  const closed = ["(deny network-outbound)", '(allow network-outbound (remote ip "localhost:*"))'];
  const first = ["(deny file-write*)", ...(network ? [] : closed)];
  return [...seatbelt(first, [...outsideIn([["write", temporary]]), ...rules]), ...argv];
}

/** What may be done with a path and all that is under it. */
export interface Access {
  readonly access: "write" | "read" | "hidden";
  readonly path: string;
}

/** In the order in which to apply them: the deepest decides, and of two for one path the later. */
export function outsideIn(
  groups: readonly (readonly [Access["access"], readonly string[]])[],
): Access[] {
  const last = new Map(
    groups.flatMap(([access, paths]) => paths.map((path) => [path, access] as const)),
  );
  const depth = ({ path }: Access): number => path.split("/").length;
  return [...last].map(([path, access]) => ({ path, access })).sort((a, b) => depth(a) - depth(b));
}

const expand = (path: string, env: NodeJS.ProcessEnv): string =>
  path.startsWith("~/") ? join(env.HOME || homedir(), path.slice(2)) : path;

/** Of those that exist. A path may start with `~/`. */
export function realPaths(
  paths: readonly (string | undefined)[],
  env: NodeJS.ProcessEnv,
): string[] {
  return paths
    .flatMap((path) => (path ? expand(path, env) : []))
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path));
}

function rulesOf(confinement: Confinement, env: NodeJS.ProcessEnv): Access[] {
  const atHome = (names: readonly string[]): string[] => names.map((name) => `~/${name}`);
  for (const [program, names] of Object.entries(CACHES)) {
    const missing = atHome(names)
      .map((it) => expand(it, env))
      .filter((path) => !existsSync(path));
    try {
      if (missing.length > 0 && which(program, env)) for (const path of missing) makeFolder(path);
    } catch {
      // The home folder is read-only, and the tools must do without.
    }
  }
  const moved = [env.XDG_CACHE_HOME, env.npm_config_cache, env.GOCACHE, env.GOMODCACHE];
  const ofCargo = ["registry", "git"].map((name) => env.CARGO_HOME && join(env.CARGO_HOME, name));
  const caches = [...atHome(Object.values(CACHES).flat()), ...moved, ...ofCargo];
  // The runtime folder holds the sockets of the key ring and of ssh-agent.
  const elsewhere = [env.CLAUDE_CONFIG_DIR, env.CODEX_HOME, env.GNUPGHOME, env.XDG_RUNTIME_DIR];
  // The variable is there only if the user has passed it on.
  const forSsh = env.SSH_AUTH_SOCK
    ? [env.SSH_AUTH_SOCK, "~/.ssh/known_hosts", "~/.ssh/config"]
    : [];
  return outsideIn([
    ["write", realPaths(caches, env)],
    ["hidden", realPaths([...atHome(CREDENTIALS), ...elsewhere], env)],
    ["read", realPaths([...confinement.readOnly, ...forSsh], env)],
    ["hidden", realPaths(confinement.hide, env)],
    ["write", realPaths([...confinement.write, ...confinement.folders], env)],
  ]);
}

function bubblewrap(
  rules: readonly Access[],
  network: boolean,
  { argv, env }: { argv: readonly string[]; env: NodeJS.ProcessEnv },
): string[] {
  const mount = ({ access, path }: Access): string[] => {
    if (access !== "hidden") return [access === "write" ? "--bind" : "--ro-bind", path, path];
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
    return isFolder ? ["--tmpfs", path] : ["--dev-bind", "/dev/null", path];
  };
  // The command has a /tmp of its own, but can still read what it is pointed to in the real one.
  const text = [...argv, ...Object.values(env)].join("\n");
  const inTmp = text.includes("/tmp/") ? readdirSync("/tmp").map((name) => `/tmp/${name}`) : [];
  return [
    which("bwrap", env) ?? "bwrap",
    ...BUBBLE,
    ...(network ? [] : ["--unshare-net"]),
    ...inTmp.filter((path) => text.includes(path)).flatMap((path) => ["--ro-bind-try", path, path]),
    ...rules.flatMap(mount),
    ...["--setenv", "TMPDIR", "/tmp"],
  ];
}

const SEATBELT_RULES = {
  write: ["allow file-read-data file-write*"],
  read: ["allow file-read-data", "deny file-write*"],
  hidden: ["deny file-read-data file-write*"],
};

/** The words that confine a command on macOS. The last rule that matches decides. */
export function seatbelt(first: readonly string[], rules: readonly Access[]): string[] {
  const lines = rules.flatMap(({ access, path }) =>
    SEATBELT_RULES[access].map((what) => `(${what} (subpath "${path.replace(/["\\]/g, "\\$&")}"))`),
  );
  return [SEATBELT, "-p", ["(version 1)", "(allow default)", ...first, ...lines].join("\n")];
}
