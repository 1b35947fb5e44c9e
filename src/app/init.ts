import { stringify } from "yaml";
import { writeDurably } from "../adapters/files/durable.ts";
import { isFile } from "../adapters/files/user-files.ts";
import { requireRepository } from "../adapters/git/repository.ts";
import { chosenProvider } from "./agents.ts";
import type { Place } from "./app.ts";
import { loadApprovedConfig, repoConfigFile } from "./config/load.ts";
import { detectCheck, detectSetup } from "./toolchain/detect.ts";
import { detectOtherChecks } from "./toolchain/other-checks.ts";

export interface Initialised {
  readonly file: string;
  /** False if the file was there already. It is never overwritten. */
  readonly created: boolean;
  readonly check: string | null;
  readonly setup: string | null;
  readonly agent: string | null;
}

/** Writes down what would be detected anyway, as a place to start editing. */
export async function initRepository({ cwd, env }: Place): Promise<Initialised> {
  const { root } = await requireRepository(cwd, env);
  const file = repoConfigFile(root);
  const config = await loadApprovedConfig(env, root);
  const top = { root, dir: "" };
  const found = {
    check: config.check ?? detectCheck(top)?.command ?? null,
    setup: config.setup ?? detectSetup(top)?.command ?? null,
    agent: chosenProvider("default", { config, env, root, flags: {} }) ?? null,
  };
  if (isFile(file)) return { file, created: false, ...found };

  const line = (key: string, value: string | null, example: string): string =>
    value === null ? `# ${key}: ${example}` : stringify({ [key]: value }, { lineWidth: 0 }).trim();
  const also = config.proof?.also ?? (found.check ? detectOtherChecks(top, found.check) : []);
  const others = `
# These must pass too, unless they already fail on the base.
${stringify({ proof: { also } }, { lineWidth: 0 })}`;
  const text = `# Drover's settings for this repository. \`drover config\` lists them all.

# What must pass, in a clean checkout, before a change counts as done.
${line("check", found.check, "make test")}
${also.length > 0 ? others : ""}
# What makes a fresh checkout ready to work in.
${line("setup", found.setup, "make deps")}

# Left out, Drover uses whichever agent is installed. This has one write and another review:
# agent:
#   session: claude
#   profiles:
#     review: { provider: codex }
`;
  await writeDurably(file, text);
  return { file, created: true, ...found };
}
