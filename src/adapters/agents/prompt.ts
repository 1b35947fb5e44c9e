import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { excerpt } from "../../kernel/text.ts";
import type { AgentCall, TurnSpec } from "../../steps/agent.ts";
import type { Text } from "../../steps/context/prompt.ts";
import type { World } from "../files/world.ts";
import type { Git } from "../git/git.ts";

/** A larger diff would crowd out the reviewer's own reading, so it goes in a file. */
const MAX_INLINE_DIFF_CHARS = 300_000;

const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;

/** `{{#name}}…{{/name}}` is kept if that value is not empty, and `{{^name}}…{{/name}}` if it is. */
const CONDITIONAL = /\{\{([#^])(\w+)\}\}\n?(.*?)\{\{\/\2\}\}((?<=\n\{\{\/\w+\}\})\n)?/gs;

/** Fills templates in one pass, so braces in a request or a diff stay as they are. */
export async function renderPrompt(
  text: Text,
  sources: {
    world: World;
    call: Pick<AgentCall, "templates"> & Pick<TurnSpec, "workspace">;
    git: Git;
  },
): Promise<string> {
  const { world, call, git } = sources;
  if (typeof text === "string") return text;
  if ("blob" in text) {
    const stored = await world.blobs.get(text.blob);
    return text.most ? excerpt(stored, text.most) : stored;
  }
  if ("diff" in text) return renderDiff(git, text.diff, call.workspace.documentsDir, text.file);
  if (!("template" in text)) {
    const parts = await Promise.all(text.map((part) => renderPrompt(part, sources)));
    return parts.filter(Boolean).join("\n\n");
  }

  const own = call.templates[text.template];
  const template = own
    ? await world.blobs.get(own)
    : await readFile(join(world.promptsDir, `${text.template}.md`), "utf8");
  const values = new Map<string, string>();
  for (const [name, value] of Object.entries(text.values ?? {})) {
    values.set(name, await renderPrompt(value, sources));
  }
  return chosen(template, values)
    .trim()
    .replace(PLACEHOLDER, (whole, name: string) => values.get(name) ?? whole);
}

/** The first mark of a conditional that has no partner, and would reach the agent as it stands. */
export function unpairedMark(template: string): string | undefined {
  const opened = template.replace(CONDITIONAL, "$3");
  return opened === template ? /\{\{ *[#^/][\w ]+\}\}/.exec(template)?.[0] : unpairedMark(opened);
}

function chosen(template: string, values: ReadonlyMap<string, string>): string {
  return template.replace(CONDITIONAL, (_, sign: string, name: string, body: string) =>
    Boolean(values.get(name)) === (sign === "#") ? chosen(body, values) : "",
  );
}

async function renderDiff(
  inCheckout: Git,
  range: { from: string; to: string },
  dir: string,
  file = "review.diff",
): Promise<string> {
  // Away from any checkout, no `.gitattributes` can mark a file as not to be shown.
  const gitDir = await inCheckout.ownDir();
  const git = inCheckout
    .in(dir)
    .with({ GIT_DIR: gitDir, GIT_WORK_TREE: dir, GIT_INDEX_FILE: join(dir, "no-index") });
  const compare = ["diff-tree", "-r", "--find-renames", range.from, range.to];
  const diff = await git.run([...compare, "--patch"]);
  if (diff.length <= MAX_INLINE_DIFF_CHARS) return diff;
  const path = join(dir, file);
  await writeFile(path, `${diff}\n`);
  const stat = await git.run([...compare, "--stat=120"]);
  return `${stat}\n\nThe diff is too large to show here. All of it is in ${path}: read it to the end.`;
}
