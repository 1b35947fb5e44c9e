import type { ReasonCode } from "../../kernel/errors.ts";
import type { Finding } from "../../steps/finding.ts";
import type { Git } from "../git/git.ts";
import { names } from "./blame.ts";
import { kindOf } from "./findings/kinds.ts";
import { SEPARATOR, type TestResult } from "./results/result.ts";

/** Each takes a search of the repository. */
const MAX_LOCATED = 50;

/** Rust's modules before a name, and pytest's parameters or unittest's class after it. */
const DECORATION = /^\w+(::\w+)*::|\[.*\]$| \([\w.]+\)$/g;

interface Charge {
  /** Where the tests are declared. */
  readonly commit: string;
  readonly code: ReasonCode;
  /** Follows the test's name. */
  readonly what: string;
}

/** A finding for each test. The first ones are at the lines that declare them. */
export async function locate(
  git: Git,
  tests: readonly TestResult[],
  { commit, code, what }: Charge,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [index, test] of tests.entries()) {
    const message = `The test "${names([test]).join()}" ${what}.`;
    const place =
      index < MAX_LOCATED
        ? await declaration(git, test, commit)
        : { file: test.file ?? null, line: test.line ?? null };
    findings.push({ code, message, ...place, ...(!test.whole && { test: test.name }) });
  }
  return findings;
}

async function declaration(
  git: Git,
  { name, file, line }: TestResult,
  commit: string,
): Promise<Pick<Finding, "file" | "line">> {
  if (file && line) return { file, line };
  const [leaf = ""] = (name.split(SEPARATOR).at(-1) ?? name).replace(DECORATION, "").split("\n");
  const where = file ? [`:(literal)${file}`] : [];
  const search = ["grep", "-nIFz", "--max-count=1", "-e", leaf];
  const found = await git.ask([...search, commit, "--", ...where]);
  const hits = (found?.split("\n") ?? []).map((hit) => hit.slice(commit.length + 1).split("\0"));
  const [path, number] = hits.find(([it = ""]) => kindOf(it) === "test") ?? hits[0] ?? [];
  if (path) return { file: path, line: Number(number) };
  return file ? { file, line: 1 } : { file: null, line: null };
}
