import type { World } from "../../../adapters/files/world.ts";
import type { Git } from "../../../adapters/git/git.ts";
import { readIntake } from "../machine/documents/intake.ts";
import { MEMORY_DIR, PROJECT_DIR, type SurveyFacts } from "../machine/survey.ts";

const PROJECT_FILES = [
  ...["constitution.md", "context.md", "code-quality.md", "code-review.md", "config.yaml"].map(
    (name) => `${PROJECT_DIR}/${name}`,
  ),
  `${MEMORY_DIR}/index.md`,
];

/** For each of the two parts. A file that does not fit is named, for the agent to read itself. */
const MAX_CHARS = 60_000;

/** It is read from the base, so that an author cannot rewrite the rules that its reviewer is given. */
export async function readBriefing(
  world: World,
  git: Git,
  { base, intake: source }: { base: string; intake: string | null },
): Promise<NonNullable<SurveyFacts["briefing"]>> {
  const listed = ["ls-tree", "-r", "--name-only", "-z", base, "--", PROJECT_DIR, MEMORY_DIR];
  const present = new Set(await git.list(listed));
  const intake = readIntake(source ?? "");
  const topics = (typeof intake === "string" ? [] : intake.topics).flatMap((topic) => [
    `${MEMORY_DIR}/${topic}.md`,
    `${MEMORY_DIR}/${topic.replace(/\/[^/]*$/, "")}/index.md`,
  ]);

  const quoted = async (paths: readonly string[]): Promise<string | null> => {
    const parts: string[] = [];
    let room = MAX_CHARS;
    for (const path of new Set(paths.filter((it) => present.has(it)))) {
      const text = await git.run(["cat-file", "blob", `${base}:${path}`]);
      const fits = text.length <= room;
      if (fits) room -= text.length;
      parts.push(`<file path="${path}">\n${fits ? text : "(Too long to show: read it.)"}\n</file>`);
    }
    return parts.length > 0 ? world.blobs.put(parts.join("\n\n")) : null;
  };
  return { project: await quoted(PROJECT_FILES), topics: await quoted(topics) };
}
