import { some } from "../../../kernel/text.ts";
import type { Finding } from "../../../steps/finding.ts";
import type { Secrets } from "../../files/secrets.ts";
import { addedLines, type Edit, removedLines } from "../edits.ts";
import { fixtureFindings } from "./fixtures.ts";
import { configKind, instructs, isCode, kindOf } from "./kinds.ts";
import { leavesTargets } from "./makefile.ts";
import { manifestChange } from "./manifests.ts";
import { mayHaveTests, type ParsedEdit, parsed, parsedSource } from "./parsed.ts";
import type { Reach } from "./reach.ts";
import { linkFindings, secretFindings, sourceFindings, unreadFindings } from "./source.ts";
import { readTests, type TestReading } from "./tests.ts";

/** What is known of the repository around a change. */
export interface Surroundings extends Pick<Reach, "files" | "scripts"> {
  readonly chains?: Reach["chains"];
  readonly targets?: Reach["targets"];
  /** Files that only tests read, though nothing in their names says so. */
  readonly data?: ReadonlySet<string>;
  /** Modules that only tests import, and that may give them inputs or expectations. */
  readonly aids?: ReadonlySet<string>;
  /** The folders of the packages that the change adds. */
  readonly newPackages?: readonly string[];
  /** The files and folders that instructions link to or import. */
  readonly linked?: readonly string[];
}

/** What a change's files are to the checks, and what can be seen in them without running anything. */
export interface Reading<E extends Edit> extends TestReading {
  /** Tests, their helpers, fixtures and snapshots. */
  readonly tests: E[];
  /** What says how the checks run. `restored` is there if only a part of the file does. */
  readonly harness: { readonly edit: E; readonly restored?: string }[];
  readonly source: E[];
  /** Of a new package's own settings. They stand unless the package's tests are seen to run. */
  readonly doubts: Finding[];
}

/** What a `conftest.py` can do beyond offering fixtures to the tests that ask for them. */
const STEERS_PYTEST = /\bdef pytest_\w+|\bpytest_plugins\b|collect_ignore|autouse/;

/** Inside a fixture this is its job. At the top of the file it reaches every test. */
const PATCHES =
  /^(?!import |from |def |async def |@)(\S.*?)??(sys\.modules|\bsetattr\(|\bpatch\b)|^[\w.]+\.\w+\s*=[^=]/;

/** Settings that govern only the folder that they are in. */
const LOCAL_CONFIG = /\/((jest|vitest|vite|babel)\.(config|setup)\.\w+|pytest\.ini)$/;

/** A manifest's settings that act on the whole installation, or turn off tests that are not counted. */
const FAR_REACHING = /^(scripts|\w*ependencies|overrides|resolutions|lib)\.|pytest11|autotests/;

type Harness = keyof typeof WHAT;

const WHAT = {
  ci: "what CI runs",
  linter: "what the linter or the type checker looks at",
  runner: "how the tests are run",
  script: "what the check runs",
  instructions: "what later agents and reviewers are told",
};

export async function readChange<E extends Edit>(
  edits: readonly E[],
  reach: Surroundings,
  secrets: Secrets,
): Promise<Reading<E>> {
  const reading: Omit<Reading<E>, keyof TestReading> = {
    tests: [],
    harness: [],
    source: [],
    doubts: [],
  };
  const findings: Finding[] = [];
  const testCode: ParsedEdit[] = [];
  const sourceCode: ParsedEdit[] = [];
  const movedSource = linesLeaving(
    edits.filter(({ path }) => isCode(path) && kindOf(path) === "source"),
  );
  for (const edit of edits) {
    const kind = kindOf(edit.path);
    const manifest =
      kind === "source" ? manifestChange(edit, (name) => reach.scripts.has(name)) : null;
    const isRun =
      reach.files.has(edit.path) && !leavesTargets(edit, (it) => reach.targets?.has(it) ?? true);
    const config = harnessKind(edit, isRun);
    findings.push(
      ...secretFindings(edit, edits, secrets),
      ...linkFindings(edit),
      ...unreadFindings(edit),
    );
    if (!config && isInstruction(edit.path, reach.linked ?? []))
      findings.push(harnessFinding(edit, "instructions", []));
    if (manifest || config) {
      const keys = manifest?.keys ?? [];
      const part = keys.some((key) => key.startsWith("scripts.")) ? "script" : "runner";
      const finding = harnessFinding(edit, manifest ? part : (config ?? part), keys);
      if (isInside(edit, reach.newPackages ?? []) && staysInPackage(edit)) {
        reading.source.push(edit);
        reading.doubts.push(finding);
      } else {
        reading.harness.push({ edit, ...(manifest && { restored: manifest.restored }) });
        findings.push(finding);
      }
    } else if (reach.data?.has(edit.path)) {
      // It may be the product too, so it is judged only by how the new code does with the old one.
      reading.tests.push(edit);
    } else if (kind === "source" && !isRun) {
      const code = await parsedSource(edit);
      reading.source.push(edit);
      findings.push(...sourceFindings(code, movedSource));
      if (mayHaveTests(edit)) sourceCode.push(code);
    } else {
      reading.tests.push(edit);
      if (kind === "fixture") findings.push(...fixtureFindings(edit, edits));
      else testCode.push(await parsed(edit));
    }
  }
  const ofTests = await readTests(testCode, sourceCode, secrets);
  return { ...reading, ...ofTests, findings: [...ofTests.findings, ...findings] };
}

export function isInside({ path }: Edit, folders: readonly string[]): boolean {
  return folders.some((folder) => path.startsWith(`${folder}/`));
}

export function isInstruction(path: string, linked: readonly string[]): boolean {
  return instructs(path) || linked.some((it) => `${path}/`.startsWith(`${it}/`));
}

function staysInPackage(edit: Edit): boolean {
  const { path } = edit;
  if (path.includes("/node_modules/")) return false;
  if (configKind(path) === "linter" || LOCAL_CONFIG.test(path)) return true;
  const keys = manifestChange(edit, () => false)?.keys;
  return keys ? !keys.some((key) => FAR_REACHING.test(key)) : path.endsWith("/package.json");
}

/** Where one of these is added, the change has only moved it. */
function linesLeaving(edits: readonly Edit[]): Set<string> {
  return new Set(edits.flatMap(removedLines).map(({ text }) => text));
}

function harnessKind(edit: Edit, isRun: boolean): Harness | null {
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
  return configKind(path) ?? (isRun && !asserts ? "script" : null);
}

function harnessFinding(edit: Edit, kind: Harness, keys: readonly string[]): Finding {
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
