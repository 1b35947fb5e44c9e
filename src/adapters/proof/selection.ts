import { posix } from "node:path";
import type { Git } from "../git/git.ts";
import { type Edit, readBlobs } from "./edits.ts";
import { kindOf } from "./findings/kinds.ts";
import { readCode, testsIn } from "./languages/all.ts";
import { spliced } from "./languages/splice.ts";

// Which tests bear on a change. The check's command is never altered: a runner is made to take
// fewer tests by taking the others out of its checkout, which works with any runner.

const PARSED = ["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx", "py", "go", "rs"].map(
  (it) => `*.${it}`,
);

const DECLARES_TESTS =
  "^[[:space:]]*((it|test|describe|specify|Deno.test)[.(]|(async )?def test|func (Test|Example|Fuzz)|#\\[([a-z_]+::)?test)";

const IMPORTS =
  '^[[:space:]]*(import|from|use|mod|pub (use|mod)|export .* from|\\} from) |(require|import)\\(|^[[:space:]]*([a-z_]+ )?"[^" ]+"$';

/** The file that stands for its folder. */
const FRONT_DOOR = /^(index|__init__|mod|lib|main)$/;

/** By path, the text that a file is given, or null to take it away. */
export type Overlay = ReadonlyMap<string, string | null>;

export interface Touched {
  readonly tests: readonly Edit[];
  readonly source: readonly string[];
  /** The functions that changed. */
  readonly names: readonly string[];
  /** The files that the check's commands name, and would miss. */
  readonly named: ReadonlySet<string>;
}

export class Selection {
  /** The files of tests that a runner can do without. */
  readonly all: readonly string[];
  /** Those that the change touches. */
  readonly own: readonly string[];
  /** With those that import a changed file, or name a changed function. */
  readonly near: readonly string[];
  /** With those that import a changed file through others. */
  readonly reaching: readonly string[];
  readonly #git: Git;
  readonly #commit: string;
  readonly #touched: Touched;
  readonly #imports: ReadonlyMap<string, ReadonlySet<string>>;

  static async of(git: Git, commit: string, touched: Touched): Promise<Selection> {
    const grep = async (...search: string[]): Promise<string> =>
      (await git.ask(["grep", "-Iz", "--no-color", ...search, commit, "--", ...PARSED])) ?? "";
    const paths = (found: string): string[] =>
      found.split("\0").flatMap((it) => it.slice(commit.length + 1) || []);
    const names = touched.names.slice(0, 200).flatMap((name) => ["-e", name]);
    const [declaring, naming, lines] = await Promise.all([
      grep("-lE", "-e", DECLARES_TESTS).then(paths),
      names.length > 0 ? grep("-lwF", ...names).then(paths) : [],
      grep("-E", "--no-line-number", "--no-column", "-e", IMPORTS),
    ]);
    const imports = new Map<string, Set<string>>();
    for (const line of lines.split("\n")) {
      const [path = "", text = ""] = line.slice(commit.length + 1).split("\0");
      const words = imports.get(path) ?? new Set();
      for (const word of text.match(/[\w-]+/g) ?? []) words.add(word);
      // The top of a package is imported by no name.
      if (/["'][./]+["']/.test(text)) words.add(".");
      imports.set(path, words);
    }
    return new Selection(git, commit, touched, { declaring, naming, imports });
  }

  private constructor(
    git: Git,
    commit: string,
    touched: Touched,
    found: { declaring: string[]; naming: string[]; imports: Map<string, Set<string>> },
  ) {
    this.#git = git;
    this.#commit = commit;
    this.#touched = touched;
    this.#imports = found.imports;
    this.all = found.declaring.filter((path) => isRemovable(path) && !touched.named.has(path));
    const among = (paths: Iterable<string>): string[] => {
      const wanted = new Set(paths);
      return this.all.filter((path) => wanted.has(path));
    };
    this.own = among(touched.tests.map(({ path }) => path));
    const namesakes = touched.source.map((path) => path.replace(/\.go$/, "_test.go"));
    const direct = this.#importersOf(touched.source);
    this.near = among([...this.own, ...found.naming, ...direct, ...namesakes]);
    const reached = new Set([...touched.source, ...found.naming, ...this.own]);
    for (let due = [...reached]; due.length > 0; ) {
      due = this.#importersOf(due).filter((path) => !reached.has(path));
      for (const path of due) reached.add(path);
    }
    const packages = new Set([...reached].flatMap(goPackageOf));
    const isInPackage = (path: string): boolean => goPackageOf(path).some((it) => packages.has(it));
    this.reaching = among([...reached, ...this.all.filter(isInPackage)]);
  }

  /** Leaves a runner with the tests of these files. */
  async only(paths: readonly string[]): Promise<Overlay> {
    const isOfTests = (path: string): boolean => kindOf(path) === "test";
    const removable = new Set(this.all);
    const helpers = [...this.#imports.keys()].filter((it) => isOfTests(it) && !removable.has(it));
    const kept = new Set(paths);
    for (let due = [...paths, ...helpers]; due.length > 0; ) {
      const words = new Set(due.flatMap((path) => [...(this.#imports.get(path) ?? [])]));
      const isImported = (path: string): boolean =>
        !path.endsWith(".go") && words.has(stemOf(path));
      due = this.all.filter((path) => !kept.has(path) && isImported(path));
      for (const path of due) kept.add(path);
    }
    // The files of a Go package are built together, so those beside a wanted one have to stay.
    const packages = new Set(paths.flatMap(goPackageOf));
    const others = this.all.filter((path) => !kept.has(path));
    const beside = others.filter((path) => goPackageOf(path).some((it) => packages.has(it)));
    const overlay = new Map<string, string | null>(others.map((path) => [path, null]));
    const name = (path: string): string => `${this.#commit}:${path}`;
    const texts = await readBlobs(this.#git, beside.map(name));
    for (const path of beside) {
      const text = texts.get(name(path));
      if (text === undefined) overlay.delete(path);
      else overlay.set(path, await skipping(path, text, () => true));
    }
    return overlay;
  }

  /** Leaves a runner with the tests that the change adds or edits. */
  async onlyNew(): Promise<Overlay> {
    const overlay = new Map(await this.only(this.own));
    for (const { path, before, after } of this.#touched.tests) {
      if (!before || !after || !this.own.includes(path)) continue;
      const tests = await testsIn(path, after);
      // Where no test is new, the edit is to something that any of them may use.
      if (tests.some(({ node }) => !before.includes(node.text)))
        overlay.set(path, await skipping(path, after, (text) => before.includes(text)));
    }
    return overlay;
  }

  #importersOf(paths: readonly string[]): string[] {
    const stems = paths.flatMap((path) => {
      const folder = posix.basename(posix.dirname(path));
      if (path.endsWith(".go")) return path.endsWith("_test.go") ? [] : folder;
      return FRONT_DOOR.test(stemOf(path)) ? [stemOf(path), folder, "."] : stemOf(path);
    });
    return [...this.#imports].flatMap(([path, words]) =>
      stems.some((stem) => words.has(stem)) ? path : [],
    );
  }
}

const stemOf = (path: string): string => posix.basename(path).replace(/\..*/, "");

const goPackageOf = (path: string): string[] => (path.endsWith(".go") ? [posix.dirname(path)] : []);

/** Rust finds only the files at the top of `tests` by itself. The others are modules. */
function isRemovable(path: string): boolean {
  if (path.endsWith(".rs"))
    return /(^|\/)tests\/[^/]+\.rs$/.test(path) && !/(^|\/)src\//.test(path);
  return kindOf(path) === "test" && !/(^|\/)(conftest|__init__)\.py$/.test(path);
}

async function skipping(
  path: string,
  text: string,
  isUnwanted: (test: string) => boolean,
): Promise<string> {
  const code = await readCode(path, text);
  const unwanted = code?.language.tests(code.root).filter(({ node }) => isUnwanted(node.text));
  return spliced(text, unwanted?.flatMap(({ node }) => code?.language.skip(node) ?? []) ?? []);
}
