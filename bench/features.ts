import { createHash } from "node:crypto";
import { kindOf } from "../src/adapters/proof/findings/kinds.ts";
import { type Code, readCode } from "../src/adapters/proof/languages/all.ts";
import type { Node } from "../src/adapters/proof/languages/node.ts";
import { replace, type Splice, spliced } from "../src/adapters/proof/languages/splice.ts";

// Makes changes out of a real project, by taking one function and its tests out of it.

/** By path. */
export type Files = Readonly<Record<string, string>>;

export interface Feature {
  readonly name: string;
  /** The project without the function and its tests. */
  readonly base: Files;
  readonly withoutTests: Files;
  /** Null if the tests leave their assertions to a helper that other tests use too. */
  readonly withoutAssertions: Files | null;
}

interface Parsed extends Code {
  readonly path: string;
  readonly text: string;
  readonly tests: readonly Node[];
}

const [FEWEST_LINES, MOST_LINES] = [4, 40];

/** Each function that tests call and the rest of the code does not, in an order that nobody chose. */
export async function featuresOf(files: Files): Promise<Feature[]> {
  const parsed: Parsed[] = [];
  for (const [path, text] of Object.entries(files)) {
    const code = await readCode(path, text);
    if (code)
      parsed.push({
        ...code,
        path,
        text,
        tests: code.language.tests(code.root).map(({ node }) => node),
      });
  }
  const hash = ({ name }: Feature): string => createHash("sha256").update(name).digest("hex");
  return parsed
    .filter(({ path }) => kindOf(path) === "source")
    .flatMap((file) => file.root.parts.flatMap((node) => featureAt(node, file, parsed) ?? []))
    .sort((a, b) => hash(a).localeCompare(hash(b)));
}

function featureAt(statement: Node, home: Parsed, parsed: readonly Parsed[]): Feature | null {
  const declared = statement.child("declaration") ?? statement;
  const name = /^function/.test(declared.type) && declared.child("name")?.text;
  const lines = statement.text.split("\n").filter((it) => it.trim()).length;
  if (!name || home.tests.includes(statement) || lines < FEWEST_LINES || lines > MOST_LINES)
    return null;
  const call = new RegExp(`\\b${name}\\(`);
  const testsIn = ({ tests }: Parsed): Node[] => tests.filter(({ text }) => call.test(text));
  if (parsed.every((it) => testsIn(it).length === 0)) return null;
  const edited = (edit: (file: Parsed) => string): Files =>
    Object.fromEntries(parsed.map((file) => [file.path, edit(file)]));
  const noTests = (file: Parsed): Splice[] => testsIn(file).map(removal);
  // Its examples are tests too.
  const noExamples = (file: Parsed): Splice[] =>
    file === home ? [{ ...removal(statement), end: statement.start }] : [];
  const assertions = (file: Parsed): Splice[] => testsIn(file).flatMap(withoutAssertions);
  const mention = new RegExp(
    `^(export \\{.*\\b${name}\\b.* from .*|exports\\.${name} = .*)\n|(?<=[{(,]\\s*|import )["']?${name}["']?(,|(?=\\s*[})]))`,
    "gm",
  );
  const isCalled = (file: Parsed): boolean => {
    const skipped = new Set([statement, ...testsIn(file)]);
    const nodes = [...file.root.walk((it) => skipped.has(it))];
    return nodes.some((it) => it.field === "function" && it.text === name);
  };
  const others = parsed.filter((it) => call.test(it.text));
  if (others.some(isCalled)) return null;
  return {
    name,
    base: edited((file) =>
      spliced(file.text, [
        ...noTests(file),
        ...(file === home ? [removal(statement)] : []),
      ]).replace(mention, ""),
    ),
    withoutTests: edited((file) => spliced(file.text, [...noTests(file), ...noExamples(file)])),
    withoutAssertions: parsed.every((file) =>
      testsIn(file).every((it) => withoutAssertions(it).length > 0),
    )
      ? edited((file) => spliced(file.text, [...assertions(file), ...noExamples(file)]))
      : null,
  };
}

/** With its decorators, its attributes and the comments above it. */
function removal(node: Node): Splice {
  const isWrapped = /^(decorated_definition|expression_statement)$/.test(node.parent?.type ?? "");
  const whole = (isWrapped && node.parent) || node;
  const before = whole.parent?.children.filter(({ end }) => end <= whole.start) ?? [];
  const last = before.findLastIndex((it) => !it.isComment && it.type !== "attribute_item");
  return { start: (before[last + 1] ?? whole).start, end: whole.end, text: "" };
}

/** What an assertion was given is still worked out. */
function withoutAssertions(test: Node): Splice[] {
  const splices: Splice[] = [];
  const isTaken = ({ start }: Node): boolean => start < (splices.at(-1)?.end ?? 0);
  for (const node of test.walk(isTaken)) {
    const { text, type } = node;
    const callee = node.child("function");
    if (type === "assert_statement") splices.push(replace(node, `(${node.parts[0]?.text})`));
    else if (type === "macro_invocation" && text.startsWith("assert"))
      splices.push(replace(node, text.replace(/^\w+!/, "let _ = ")));
    else if (callee && /^t\.(Error|Fatal)f?$/.test(callee.text))
      splices.push(replace(callee, callee.text.endsWith("f") ? "t.Logf" : "t.Log"));
    else if (callee && /^assert\b/.test(callee.text)) splices.push(replace(callee, "Array.of"));
  }
  return splices;
}
