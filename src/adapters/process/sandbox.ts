import { existsSync, readdirSync } from "node:fs";
import { type Access, type Confinement, outsideIn, realPaths, rulesOf } from "./sandbox/access.ts";
import { bubblewrap, bubblewrapGap } from "./sandbox/bubblewrap.ts";
import { mountNamespace } from "./sandbox/mounts.ts";
import { SEATBELT, seatbelt } from "./sandbox/seatbelt.ts";
import { which } from "./which.ts";

export type { Confinement };

/** Why no command can be confined on this machine, or null if one can. Only some ways close the network. */
export function sandboxGap(env: NodeJS.ProcessEnv, network: boolean): string | null {
  if (process.platform === "darwin") return existsSync(SEATBELT) ? null : `${SEATBELT} is missing.`;
  if (process.platform !== "linux") return "Drover has a sandbox only on Linux and macOS.";
  const gap = bubblewrapGap(env);
  return gap && network && withoutBubblewrap([], env) ? null : gap;
}

/** The same command, confined. Call it only where `sandboxGap` gives null. */
export function confined(
  argv: readonly string[],
  confinement: Confinement,
  env: NodeJS.ProcessEnv,
): string[] {
  const { network } = confinement;
  const own = rulesOf(confinement, env);
  if (process.platform === "darwin") {
    const temporary = outsideIn([["write", realPaths(["/dev", "/private/tmp", env.TMPDIR], env)]]);
    const closed = [
      "(deny network-outbound)",
      '(allow network-outbound (remote ip "localhost:*"))',
    ];
    return [
      ...seatbelt(["(deny file-write*)", ...(network ? [] : closed)], [...temporary, ...own]),
      ...argv,
    ];
  }
  // The command has a /tmp of its own, but can still read what it is pointed to in the real one.
  const text = [...argv, ...Object.values(env)].join("\n");
  const inTmp = text.includes("/tmp/") ? readdirSync("/tmp").map((name) => `/tmp/${name}`) : [];
  const named = inTmp.filter((path) => text.includes(path));
  const rules = [
    ...outsideIn([
      ["hidden", ["/tmp"]],
      ["read", named],
    ]),
    ...own,
  ];
  const prefix =
    (bubblewrapGap(env) && withoutBubblewrap(rules, env)) || bubblewrap(rules, network, env);
  return [...prefix, ...argv];
}

/** Other disks than those of the root and the home folder stay writable. */
function withoutBubblewrap(rules: readonly Access[], env: NodeJS.ProcessEnv): string[] | null {
  const unshare = env.DROVER_NO_NAMESPACE ? null : which("unshare", env);
  const readOnly = outsideIn([["read", realPaths(["/", "~/"], env)]]);
  const prefix = unshare && mountNamespace(unshare, [...readOnly, ...rules], true);
  return prefix ? [...prefix, "/bin/sh", "-c", 'TMPDIR=/tmp exec "$@"', "drover"] : null;
}
