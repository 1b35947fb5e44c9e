import { marker } from "../../../../adapters/forges/forge.ts";
import type { Git } from "../../../../adapters/git/git.ts";
import { plainText } from "../../../../kernel/markdown.ts";
import type { ForgeAddress } from "../../../../steps/forge.ts";

const GENERAL = /\b(summary|description|overview)\b/i;

/** Each part's own heading, and then the headings of a template that it belongs under, best first. */
const SECTIONS = {
  why: ["Why", /\b(why|motivation|context|purpose|problem)\b/i, GENERAL],
  what: [
    "What changed",
    /^(?!.*\b(types?|kinds?|breaking)\b).*\b(what|changes|solution)\b/i,
    GENERAL,
  ],
  proof: ["Proof", /\b(test(s|ed|ing)?|verif\w+|validation|proof|qa)\b/i],
  attempts: ["Attempts"],
  review: ["Review"],
  decisions: ["What was said"],
  assumptions: ["Assumptions", /\bassumptions\b/i],
} as const;

/** `lead` comes before everything, a template included, and `foot` after. */
export type Parts = Readonly<Record<"lead" | keyof typeof SECTIONS | "foot", string>>;

const TEMPLATE = /^((\.github|\.gitea|\.forgejo|docs)\/)?pull_request_template(\.md|\.txt)?$/i;

const GITLAB_FOLDER = ".gitlab/merge_request_templates/";

/** The repository's pull request template at a commit, or nothing. */
export async function readTemplate(git: Git, commit: string, forge: ForgeAddress): Promise<string> {
  const isGitLab = forge.kind === "gitlab";
  const folders = isGitLab ? [GITLAB_FOLDER] : [".github/", ".gitea/", ".forgejo/", "docs/", "."];
  const paths = await git.list(["ls-tree", "--name-only", "-z", commit, "--", ...folders]);
  const path = paths.find((it) => (isGitLab ? /\/default\.md$/i : TEMPLATE).test(it));
  const text = path ? await git.run(["cat-file", "blob", `${commit}:${path}`]) : "";
  const template = plainText(text).replace(/^---\n.*?\n---\n/s, "");
  // No quick action is ever run, so a template's would only show as text.
  return isGitLab ? template.replace(/^\/\w+( .*)?$\n?/gm, "") : template;
}

const open = (name: string): string => marker(`${name}:begin`);
const close = (name: string): string => marker(`${name}:end`);
const fenced = (name: string, text: string): string => `${open(name)}\n${text}\n${close(name)}`;

/** GitHub refuses a longer description. */
const MAX_CHARS = 65_536;
const LEAST_PART_CHARS = 500;

/** The longest parts give way until it fits. */
export function layOut(around: string, parts: Parts): string {
  let body = placed(around, parts);
  for (let most = MAX_CHARS; body.length > MAX_CHARS && most > LEAST_PART_CHARS; most *= 0.8) {
    const cut = Object.entries(parts).map(([name, text]) => [name, firstLines(text, most)]);
    body = placed(around, { ...parts, ...Object.fromEntries(cut) });
  }
  return body;
}

/** Only whole lines, since half of a code span would no longer be inert. */
function firstLines(text: string, most: number): string {
  if (text.length <= most) return text;
  const kept = text.slice(0, Math.max(0, text.lastIndexOf("\n", most)));
  const isFolded = kept.lastIndexOf("\n</details>") < `\n${kept}`.lastIndexOf("\n<details>");
  return `${kept}${isFolded ? "\n\n</details>" : ""}\n\n_The rest is too long to show here._`.trim();
}

/**
 * Puts the parts into a template, or into a description that is there already. Each is fenced by
 * hidden marks, so that a later call replaces it and leaves what people wrote around it.
 */
function placed(around: string, parts: Parts): string {
  let body = around.replaceAll("\r\n", "\n").trim();
  const added: string[] = [];
  const replaced = (name: string, text: (hadHeading: boolean) => string): boolean => {
    const [start, end] = [body.indexOf(open(name)), body.indexOf(close(name))];
    if (start < 0 || end < start) return false;
    const hadHeading = body.startsWith(`${open(name)}\n## `, start);
    body =
      body.slice(0, start) + fenced(name, text(hadHeading)) + body.slice(end + close(name).length);
    return true;
  };

  for (const [name, [heading, ...homes]] of Object.entries(SECTIONS)) {
    const text = parts[name as keyof Parts];
    const headed = text && `## ${heading}\n\n${text}`;
    if (replaced(name, (hadHeading) => (hadHeading ? headed : text)) || !text) continue;
    // A description that fab-kit wrote quotes the same intake.
    if (["why", "what"].includes(name) && `\n${body}\n`.includes(`\n${text.split("\n\n")[0]}\n`))
      continue;
    const at = homes.map((home) => endOfSection(body, home)).find(Boolean);
    if (at)
      body = `${body.slice(0, at).trimEnd()}\n\n${fenced(name, text)}\n\n${body.slice(at)}`.trim();
    else added.push(fenced(name, headed));
  }
  const lead = replaced("lead", () => parts.lead) || !parts.lead ? "" : fenced("lead", parts.lead);
  const hasFoot = replaced("foot", () => parts.foot);
  const at = hasFoot ? body.indexOf(open("foot")) : body.length;
  const foot = hasFoot ? body.slice(at) : fenced("foot", parts.foot);
  return [lead, body.slice(0, at).trimEnd(), ...added, foot].filter(Boolean).join("\n\n");
}

/** Where the first section ends whose heading matches. What is in a comment or a fence is no heading. */
function endOfSection(body: string, name: RegExp): number | null {
  const hidden = /<!-- drover:(\w+):begin -->.*?<!-- drover:\1:end -->|<!--.*?-->|^```.*?^```/gms;
  const visible = body.replace(hidden, (text) => " ".repeat(text.length));
  const headings = [...visible.matchAll(/^(?:#{1,6} +(.+)|\*\*([^*\n]+)\*\*:? *)$/gm)];
  const index = headings.findIndex(([, hashed, bold]) => name.test(hashed ?? bold ?? ""));
  return index < 0 ? null : (headings[index + 1]?.index ?? body.length);
}
