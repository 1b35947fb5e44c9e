import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { LineCounter, parseDocument, stringify } from "yaml";
import { readUserText } from "../../../adapters/files/user-files.ts";
import { lostNumber, plainYaml, QUOTE_IT } from "../../../adapters/files/yaml.ts";
import { errorMessage, InputError } from "../../../kernel/errors.ts";
import { isRecord } from "../../../kernel/record.ts";
import type { Proposed } from "../machine/breakdown.ts";

const HEAD = `# Each change has a key, a request, the keys that it comes after, and perhaps a repo.
# Save and close to go on. You accept the plan afterwards.
`;

export function writePlan(file: string, changes: readonly Proposed[]): void {
  writeFileSync(file, HEAD + stringify({ changes }, { lineWidth: 0 }));
}

/** Gives the file as it was left. As for git, the editor's name is a command for the shell. */
export function edited(env: NodeJS.ProcessEnv, file: string): string {
  const editor = env.VISUAL || env.EDITOR || "vi";
  const { status } = spawnSync("sh", ["-c", `${editor} "$1"`, "sh", file], {
    stdio: "inherit",
    env,
  });
  if (status === 0) return readUserText(file) ?? "";
  const message = `The editor, ${editor}, did not end well, so the plan is as it was. Set EDITOR to another.`;
  throw new InputError("usage", message);
}

/** The changes of a plan in YAML or JSON, unchecked. */
export function changesIn(text: string, name: string): unknown {
  const refusal = (why: string): InputError =>
    new InputError("invalid_plan", `The plan is as it was. ${name}${why}`);
  const lineCounter = new LineCounter();
  let plan: unknown;
  let lost: ReturnType<typeof lostNumber>;
  try {
    const document = parseDocument(plainYaml(text), { lineCounter });
    if (document.errors[0]) throw document.errors[0];
    [plan, lost] = [document.toJS(), lostNumber(document)];
  } catch (error) {
    throw refusal(` is not YAML: ${errorMessage(error)}`);
  }
  if (lost) throw refusal(`:${lineCounter.linePos(lost.offset).line}: ${lost.message} ${QUOTE_IT}`);
  return isRecord(plan) ? plan.changes : plan;
}
