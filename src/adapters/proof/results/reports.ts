import { XMLParser } from "fast-xml-parser";
import { z } from "zod";
import { isRecord } from "../../../kernel/record.ts";
import { SEPARATOR, type TestResult } from "./result.ts";

// The reports that runners write to files. One that is cut short or is no report gives null.

const jestSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          location: z.object({ line: z.number() }).nullish(),
        }),
      ),
    }),
  ),
});

/** Jest's JSON, which Vitest writes too. */
export function readJest(text: string): TestResult[] | null {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return null;
  }
  const files = jestSchema.safeParse(json).data?.testResults;
  return (
    files?.flatMap(({ name: file, status, assertionResults }) => {
      const tests = assertionResults.map(
        (it): TestResult => ({
          name: [...it.ancestorTitles.filter(Boolean), it.title].join(SEPARATOR),
          status: it.status === "passed" || it.status === "failed" ? it.status : "skipped",
          file,
          line: it.location?.line,
        }),
      );
      const failsAlone = status === "failed" && tests.every((it) => it.status !== "failed");
      return failsAlone ? [...tests, { name: file, status: "failed", file, whole: true }] : tests;
    }) ?? null
  );
}

const xml = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  isArray: (tag) => tag === "testcase" || tag === "testsuite",
  // An entity in a name need only be the same on both sides, and a report may define a bomb.
  processEntities: false,
});

export function readJUnit(text: string): TestResult[] | null {
  let document: unknown;
  try {
    document = xml.parse(text, true);
  } catch {
    return null;
  }
  if (!isRecord(document) || !("testsuites" in document || "testsuite" in document)) return null;
  return casesIn(document.testsuites ?? document);
}

function casesIn(suite: unknown): TestResult[] {
  if (!isRecord(suite)) return [];
  const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  return [
    ...list(suite.testcase).filter(isRecord).map(toResult),
    ...list(suite.testsuite).flatMap(casesIn),
  ];
}

function toResult(node: Record<string, unknown>): TestResult {
  const attribute = (name: string): string => unescaped(String(node[`@${name}`] ?? ""));
  const file = attribute("file") || undefined;
  const isPytest = file?.endsWith(".py") ?? false;
  // pytest's class name begins with the module, and it counts lines from zero.
  const module = isPytest ? file?.slice(0, -3).replaceAll("/", ".") : undefined;
  const owner = attribute("classname");
  const suite = module && owner.startsWith(module) ? owner.slice(module.length + 1) : owner;
  const failed = "failure" in node || "error" in node;
  return {
    name: [suite, attribute("name")].filter(Boolean).join(SEPARATOR),
    status: failed ? "failed" : "skipped" in node ? "skipped" : "passed",
    file,
    line: attribute("line") ? Number(attribute("line")) + Number(isPytest) : undefined,
    whole: isPytest && owner === "",
  };
}

const ENTITIES: Readonly<Record<string, string>> = {
  lt: "<",
  gt: ">",
  amp: "&",
  quot: '"',
  apos: "'",
};

function unescaped(text: string): string {
  return text.replace(/&(lt|gt|amp|quot|apos);/g, (_, name: string) => ENTITIES[name] ?? "");
}
