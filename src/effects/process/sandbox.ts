import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "../../steps/workspace.ts";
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

/** Where package managers and compilers keep what they fetch and build. */
const CACHES = [
  ...[".cache", ".npm", ".yarn/berry", ".local/share/pnpm/store", ".bun/install/cache"],
  ...[".cargo/registry", ".cargo/git", "go/pkg", ".m2/repository", ".gradle", ".nuget", ".dotnet"],
  ...[".local/share/NuGet", "Library/Caches"],
];

/** Those that are made if they are missing, since a confined command could not make them. */
const ALWAYS = [".cache", ".npm"];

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
  const paths = resolvePaths(confinement, env);
  return process.platform === "darwin"
    ? [SEATBELT, "-p", seatbeltProfile(paths, confinement.network, env), ...argv]
    : [...bubblewrap(paths, confinement.network, { argv, env }), "--", ...argv];
}

/** Real paths that exist. Each list overrides those before it. */
interface Paths {
  readonly caches: readonly string[];
  readonly hidden: readonly string[];
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
}

function resolvePaths(confinement: Confinement, env: NodeJS.ProcessEnv): Paths {
  const home = env.HOME || homedir();
  const atHome = (name: string): string => join(home, name);
  const real = (paths: readonly (string | undefined)[]): string[] =>
    paths
      .flatMap((path) => (path?.startsWith("~/") ? atHome(path.slice(2)) : (path ?? [])))
      .filter((path) => existsSync(path))
      .map((path) => realpathSync(path));
  for (const name of ALWAYS) {
    try {
      mkdirSync(atHome(name));
    } catch {
      // It is there already, or the home folder is read-only and the tools must do without.
    }
  }
  const moved = [env.XDG_CACHE_HOME, env.npm_config_cache, env.GOCACHE, env.GOMODCACHE];
  // The runtime folder holds the sockets of the key ring and of ssh-agent.
  const elsewhere = [env.CLAUDE_CONFIG_DIR, env.CODEX_HOME, env.GNUPGHOME, env.XDG_RUNTIME_DIR];
  return {
    caches: real([...CACHES.map(atHome), ...moved]),
    hidden: real([...CREDENTIALS.map(atHome), ...elsewhere, ...confinement.hide]),
    writable: real([...confinement.write, ...confinement.folders]),
    readOnly: real(confinement.readOnly),
  };
}

function bubblewrap(
  paths: Paths,
  network: boolean,
  { argv, env }: { argv: readonly string[]; env: NodeJS.ProcessEnv },
): string[] {
  const bind = (how: string, all: readonly string[]): string[] =>
    [...new Set(all)].flatMap((path) => [how, path, path]);
  // The command has a /tmp of its own, but can still read what it is pointed to in the real one.
  const text = [...argv, ...Object.values(env)].join("\n");
  const inTmp = text.includes("/tmp/") ? readdirSync("/tmp").map((name) => `/tmp/${name}`) : [];
  return [
    which("bwrap", env) ?? "bwrap",
    ...BUBBLE,
    ...(network ? [] : ["--unshare-net"]),
    ...bind(
      "--ro-bind-try",
      inTmp.filter((path) => text.includes(path)),
    ),
    ...bind("--bind", paths.caches),
    ...paths.hidden.flatMap((path) =>
      statSync(path, { throwIfNoEntry: false })?.isDirectory()
        ? ["--tmpfs", path]
        : ["--dev-bind", "/dev/null", path],
    ),
    ...bind("--bind", paths.writable),
    ...bind("--ro-bind", paths.readOnly),
    ...["--setenv", "TMPDIR", "/tmp"],
  ];
}

/** In Seatbelt's language the last rule that matches decides. */
function seatbeltProfile(paths: Paths, network: boolean, env: NodeJS.ProcessEnv): string {
  const rule = (what: string, all: readonly string[]): string[] =>
    all.map((path) => `(${what} (subpath "${path.replace(/["\\]/g, "\\$&")}"))`);
  const temporary = ["/dev", "/private/tmp", ...(env.TMPDIR ? [realpathSync(env.TMPDIR)] : [])];
  return [
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    ...rule("allow file-write*", [...temporary, ...paths.caches]),
    ...rule("deny file-read-data file-write*", paths.hidden),
    ...rule("allow file-read-data file-write*", paths.writable),
    ...rule("allow file-read-data", paths.readOnly),
    ...rule("deny file-write*", paths.readOnly),
    ...(network
      ? []
      : ["(deny network-outbound)", '(allow network-outbound (remote ip "localhost:*"))']),
  ].join("\n");
}
