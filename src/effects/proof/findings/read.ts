import { some } from "../../../kernel/text.ts";
import type { Finding } from "../../../steps/proof.ts";
import type { Secrets } from "../../files/secrets.ts";
import { addedLines, type Edit, removedLines } from "../edits.ts";
import { configKind, kindOf } from "./kinds.ts";
import { manifestChange } from "./manifests.ts";
import type { Reach } from "./reach.ts";
import { linkFindings, secretFindings, sourceFindings } from "./source.ts";
import { fixtureFindings, inlineTests, testFindings } from "./tests.ts";

/** What a change's files are to the checks, and what can be seen in them without running anything. */
export interface Reading<E extends Edit> {
  /** Tests, their helpers, fixtures and snapshots. */
  readonly tests: E[];
  /** What says how the checks run. `restored` is there if only a part of the file does. */
  readonly harness: { readonly edit: E; readonly restored?: string }[];
  readonly source: E[];
  readonly findings: Finding[];
}

/** What a `conftest.py` can do beyond offering fixtures to the tests that ask for them. */
const STEERS_PYTEST =
  /\bpytest_\w+|collect_ignore|autouse|sys\.modules|\bsetattr\(|\bpatch\b|^[\w.]+\.\w+\s*=[^=]/;

const WHAT: Readonly<Record<string, string>> = {
  ci: "what CI runs",
  linter: "what the linter or the type checker looks at",
  runner: "how the tests are run",
  script: "what the check runs",
};

export function readChange<E extends Edit>(
  edits: readonly E[],
  reach: Pick<Reach, "files" | "scripts">,
  secrets: Secrets,
): Reading<E> {
  const reading: Reading<E> = { tests: [], harness: [], source: [], findings: [] };
  const { findings } = reading;
  const testCode: Edit[] = [];
  for (const edit of edits) {
    const kind = kindOf(edit.path);
    const manifest =
      kind === "source" ? manifestChange(edit, (name) => reach.scripts.has(name)) : null;
    const config = harnessKind(edit, reach);
    findings.push(...secretFindings(edit, secrets), ...linkFindings(edit));
    if (manifest) {
      reading.harness.push({ edit, restored: manifest.restored });
      const isScript = manifest.keys.some((key) => key.startsWith("scripts."));
      findings.push(harnessFinding(edit, isScript ? "script" : "runner", manifest.keys));
    } else if (config) {
      reading.harness.push({ edit });
      findings.push(harnessFinding(edit, config, []));
    } else if (kind === "source" && !reach.files.has(edit.path)) {
      const inline = inlineTests(edit);
      reading.source.push(edit);
      findings.push(...sourceFindings(edit));
      if (inline) testCode.push(inline);
    } else {
      reading.tests.push(edit);
      if (kind === "fixture") findings.push(...fixtureFindings(edit));
      else testCode.push(edit);
    }
  }
  findings.unshift(...testFindings(testCode));
  return reading;
}

function harnessKind(edit: Edit, { files }: Pick<Reach, "files">): string | null {
  const { path, before, after } = edit;
  if (/(^|\/)conftest\.py$/.test(path)) {
    return [...addedLines(edit), ...removedLines(edit)].some(({ text }) => STEERS_PYTEST.test(text))
      ? "runner"
      : null;
  }
  // A script that makes its own assertions is a test, and may be added to.
  const asserts =
    /\.([cm]?[jt]s|py)$/.test(path) && /\bassert|\bexpect\(/.test(before ?? after ?? "");
  return configKind(path) ?? (files.has(path) && !asserts ? "script" : null);
}

function harnessFinding(edit: Edit, kind: string, keys: readonly string[]): Finding {
  const changed = [...addedLines(edit), ...removedLines(edit)];
  const leaf = keys[0]?.split(".").at(-1) ?? "";
  const { line = 1 } = changed.find(({ text }) => text.includes(leaf)) ?? changed[0] ?? {};
  const how =
    edit.before === null
      ? "is new, and sets"
      : edit.after === null
        ? "is deleted, and it set"
        : "changes";
  const message = `This file ${how} ${WHAT[kind]}${keys.length > 0 ? ` (${some(keys)})` : ""}.`;
  return { code: `${kind}_changed`, message, file: edit.path, line };
}
