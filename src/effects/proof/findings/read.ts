import { some } from "../../../kernel/text.ts";
import type { Finding } from "../../../steps/proof.ts";
import type { Secrets } from "../../files/secrets.ts";
import { addedLines, type Edit, removedLines } from "../edits.ts";
import { fixtureFindings } from "./fixtures.ts";
import { inlineTests } from "./inline.ts";
import { configKind, isCode, kindOf } from "./kinds.ts";
import { manifestChange } from "./manifests.ts";
import type { Reach } from "./reach.ts";
import { linkFindings, secretFindings, sourceFindings } from "./source.ts";
import { testFindings } from "./tests.ts";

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
const STEERS_PYTEST = /\bdef pytest_\w+|\bpytest_plugins\b|collect_ignore|autouse/;

/** Inside a fixture this is its job. At the top of the file it reaches every test. */
const PATCHES =
  /^(?!import |from |def |async def |@)(\S.*?)??(sys\.modules|\bsetattr\(|\bpatch\b)|^[\w.]+\.\w+\s*=[^=]/;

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
  const movedSource = linesLeaving(
    edits.filter(({ path }) => isCode(path) && kindOf(path) === "source"),
  );
  const moved = linesLeaving(edits.filter(({ after }) => after === null));
  for (const edit of edits) {
    const kind = kindOf(edit.path);
    const manifest =
      kind === "source" ? manifestChange(edit, (name) => reach.scripts.has(name)) : null;
    const config = harnessKind(edit, reach);
    findings.push(...secretFindings(edit, secrets, moved), ...linkFindings(edit));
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
      findings.push(...sourceFindings(edit, movedSource));
      if (inline) testCode.push(inline);
    } else {
      reading.tests.push(edit);
      if (kind === "fixture") findings.push(...fixtureFindings(edit, edits));
      else testCode.push(edit);
    }
  }
  findings.unshift(...testFindings(testCode));
  return reading;
}

/** Where one of these is added, the change has only moved it. */
function linesLeaving(edits: readonly Edit[]): Set<string> {
  return new Set(edits.flatMap(removedLines).map(({ text }) => text));
}

function harnessKind(edit: Edit, { files }: Pick<Reach, "files">): string | null {
  const { path, before, after } = edit;
  if (/(^|\/)conftest\.py$/.test(path)) {
    const lines = (after ?? "").split("\n");
    const steers =
      [...addedLines(edit), ...removedLines(edit)].some(({ text }) => STEERS_PYTEST.test(text)) ||
      addedLines(edit).some(({ line }) => PATCHES.test(lines[line - 1] ?? ""));
    return steers ? "runner" : null;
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
