import { SEPARATOR } from "../results/result.ts";

/** A test with a new title. The results must still show that it runs. */
export interface Rename {
  readonly from: string;
  readonly to: string;
}

/** A result's new title, without its suites and modules. Runners put a case's name after it. */
export function titleOf(name: string, renames: readonly Rename[]): string {
  const leaf = name.split(SEPARATOR).at(-1) ?? name;
  const [, bare = leaf, cases = ""] = /^(?:\w+::)*(\w+)([[/].*)?$/.exec(leaf) ?? [];
  const to = (title: string): string | undefined => renames.find(({ from }) => from === title)?.to;
  return to(leaf) ?? (to(bare) ?? bare) + cases;
}

/** A result's name without pytest's parameters, or the subtest of a Go test. */
export function withoutCase(name: string): string {
  return name.replace(/(?<=\btest\w*)\[.*\]$|(?<=\b(Test|Fuzz)\w*)\/.*/s, "");
}

/** Whether a result is of the test that has this title in its file, or of one of its cases. */
export function isResultOf(name: string, title: string): boolean {
  const fixed = title.split(/%[a-z#]|\$\{.*?\}|\$[\w.]+/);
  const fits = (part: string): boolean => {
    if (fixed.length === 1)
      return (
        part === title ||
        part
          .replace(/ \(.*\)$/, "")
          .split("::")
          .includes(title)
      );
    return fixed.join("").trim() !== "" && fixed.every((it) => part.includes(it));
  };
  return withoutCase(name).split(SEPARATOR).some(fits);
}
