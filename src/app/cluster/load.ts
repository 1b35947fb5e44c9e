import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { packageFile } from "../../adapters/files/package-file.ts";
import { InputError } from "../../kernel/errors.ts";
import type { Connect } from "../../runtime/cluster/contract.ts";

const NAME = "drover-temporal";

/** Finds the second package beside this one, or else in a clone of Drover. */
export function loadTemporal(): Connect {
  const manifest = packageFile("package.json");
  const load = createRequire(manifest);
  const versionOf = (file: string): string =>
    (JSON.parse(readFileSync(file, "utf8")) as { version: string }).version;
  const version = versionOf(manifest);
  const inClone = packageFile("packages", "temporal");
  const install = existsSync(inClone)
    ? `\`npm run build:temporal\` in ${dirname(manifest)}`
    : `\`npm install --global ./${NAME}-${version}.tgz\`, or into the project where Drover is in one. \`npm ci && npm pack ./packages/temporal\` makes that file in a clone of Drover ${version}. It is on no registry`;

  const installed = (load.resolve.paths(NAME) ?? []).map((dir) => join(dir, NAME));
  const entry = join("dist", "backend.cjs");
  const dir = [inClone, ...installed].find((it) => existsSync(join(it, entry)));
  if (!dir) {
    const message = `\`engine: temporal\` needs the package ${NAME}. Install it with ${install}. Or remove \`engine: temporal\` from the config.`;
    throw new InputError("engine_unavailable", message);
  }
  const found = versionOf(join(dir, "package.json"));
  if (found !== version) {
    const message = `${NAME} is at ${found} and Drover at ${version}, and the two must be the same. Install that with ${install}.`;
    throw new InputError("engine_mismatch", message);
  }
  return (load(join(dir, entry)) as { connect: Connect }).connect;
}
