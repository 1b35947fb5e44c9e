import { parse } from "yaml";
import { plainText } from "../../../kernel/markdown.ts";
import { isRecord } from "../../../kernel/record.ts";

export const COMMITLINT_FILE =
  /^(\.commitlintrc(\.(json|ya?ml|[cm]?[jt]s))?|commitlint\.config\.[cm]?[jt]s)$/;

/** What a commitlint config demands of a subject. What it leaves open is absent. */
export interface Demands {
  readonly isConventional?: true;
  readonly types?: readonly string[];
  readonly needsScope?: true;
  readonly scopes?: readonly string[];
  readonly isCapitalised?: boolean;
  readonly maxLength?: number;
}

/** Its level, `always` or `never`, and its value. */
type Rule = readonly unknown[];

const CAPITALS = ["sentence-case", "start-case", "pascal-case", "upper-case"];

/** What the shared configs that nearly every project extends have in common. */
const SHARED: Readonly<Record<string, Rule>> = {
  "type-empty": [2, "never"],
  "subject-case": [2, "never", CAPITALS],
};

const parsed = (text: string): unknown => {
  try {
    // An alias can make a value hold itself, which JSON refuses.
    return JSON.parse(JSON.stringify(parse(text, { logLevel: "error" })));
  } catch {
    return null;
  }
};

/**
 * A config in JavaScript is the project's code, so it is read and never run. A rule that it works
 * out is missed, and the hook then has the last word.
 */
export function readCommitlint(name: string, file: string): Demands {
  const text = plainText(file).replace(/^[ \t]*\/\/.*|\s\/\/ .*/gm, "");
  const isCode = /\.[cm]?[jt]s$/.test(name);
  const data = isCode ? null : parsed(text);
  const config = name === "package.json" && isRecord(data) ? data.commitlint : data;
  const source = isCode ? text : JSON.stringify(config ?? {});
  const isShared = /config-(conventional|angular)\b/.test(source);
  const rule = (id: string): Rule => {
    const written = new RegExp(`["']${id}["']\\s*:\\s*(\\[(?:[^[\\]]|\\[[^[\\]]*\\])*\\])`);
    const own = parsed(written.exec(source)?.[1]?.replace(/\s+/g, " ") ?? "");
    const found: Rule = Array.isArray(own) ? own : (isShared && SHARED[id]) || [];
    return /^0$|Disabled$/.test(String(found[0])) ? [] : found;
  };
  const listed = (id: string): string[] | undefined => {
    const [, when, value] = rule(id);
    const names = when === "always" && Array.isArray(value) ? value.map(String) : [];
    // A list with a spread or a call in it is worked out, and so is not known.
    return names.length > 0 && !names.some((it) => /\.{3}|[(*]/.test(it)) ? names : undefined;
  };

  const [types, scopes] = [listed("type-enum"), listed("scope-enum")];
  const isCapitalised = wantsCapital(rule("subject-case"));
  const maxLength = rule("header-max-length")[2];
  return {
    ...((types || rule("type-empty")[1] === "never") && { isConventional: true }),
    ...(types && { types }),
    ...(scopes && { scopes }),
    ...(rule("scope-empty")[1] === "never" && { needsScope: true }),
    ...(isCapitalised !== null && { isCapitalised }),
    ...(typeof maxLength === "number" && maxLength >= 1 && { maxLength }),
  };
}

function wantsCapital([, when, value]: Rule): boolean | null {
  const cases = [value].flat().map(String);
  if (when === "never") return cases.includes("sentence-case") ? false : null;
  if (when !== "always") return null;
  const capitals = cases.filter((it) => CAPITALS.includes(it)).length;
  return capitals === 0 ? false : capitals === cases.length || null;
}
