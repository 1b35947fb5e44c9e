/** One test, as its runner told of it. */
export interface TestResult {
  /** With the suites around it, and without its file, so that a test may move. */
  readonly name: string;
  readonly status: "passed" | "failed" | "skipped";
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  /** It stands for a file or a package that named no tests, such as one that could not load. */
  readonly whole?: boolean | undefined;
}

export const SEPARATOR = " > ";

export function having(
  status: TestResult["status"],
  tests: readonly TestResult[] | null,
): TestResult[] {
  return (tests ?? []).filter((test) => test.status === status);
}

/** Those of `tests` that `others` has no match for. Two tests of one name need two matches. */
export function except(
  tests: readonly TestResult[],
  others: readonly TestResult[] | null,
  keyOf: (test: TestResult) => string = nameOf,
): TestResult[] {
  const left = new Map<string, number>();
  for (const key of (others ?? []).map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return tests.filter((test) => {
    const key = keyOf(test);
    const matches = left.get(key) ?? 0;
    left.set(key, matches - 1);
    return matches <= 0;
  });
}

/** A UUID, an address, a moment or a long number such as a port differs from run to run. */
const VARIES =
  /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]{8,}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*|\d{5,}/gi;

function nameOf({ name }: TestResult): string {
  return name.replace(VARIES, "#");
}

/** For failures, so that one file's old failure cannot excuse a namesake in another. */
export function placeOf(test: TestResult): string {
  return `${test.file ?? ""}\n${nameOf(test)}`;
}
