import type { App } from "../../../app/app.ts";
import { commandFor } from "../../../cli/command.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { heading } from "../../../cli/render/fields.ts";
import type { Style } from "../../../cli/render/style.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import { type Lessons, listLessons } from "../lessons/list.ts";
import { ADD_LESSON, DROP_LESSON, KEEP_LESSON, LIST_LESSONS } from "../operations/lessons.ts";

const NONE = 'This repository has no lessons. Add one with `drover lesson add "…"`.';

function lessonLines(style: Style, { kept, proposed }: Lessons): string[] {
  const section = (title: string, lessons: readonly { id: string; text: string }[]): string[] =>
    lessons.length === 0
      ? []
      : [
          "",
          style.bold(title),
          ...lessons.flatMap(({ id, text }) => heading(style, { id: `  ${id}`, title: text })),
        ];
  const lines = [
    ...section("Told to every author and reviewer", kept),
    ...section(
      "Proposed, and told to none",
      proposed.map((it) => ({ ...it, text: `${it.text} (from ${it.run})` })),
    ),
    ...(proposed.length > 0
      ? ["", style.dim("`drover lesson keep ID` keeps one, and `drover lesson drop ID` drops it.")]
      : []),
  ];
  return lines.length > 0 ? lines.slice(1) : [NONE];
}

async function show(invocation: Invocation, app: App): Promise<number> {
  const lessons = await listLessons(app);
  invocation.print(lessons, (style) => lessonLines(style, lessons));
  return EXIT.succeeded;
}

export const list = commandFor(LIST_LESSONS, (invocation, { app }) => show(invocation, app));

export const add = commandFor(ADD_LESSON, async (invocation, { app, perform }, words: string[]) => {
  await perform({ text: (await wordsOrStdin(words)).join(" ") });
  return show(invocation, app);
});

export const keep = commandFor(
  KEEP_LESSON,
  async (invocation, { app, perform }, lesson: string) => {
    await perform({ lesson });
    return show(invocation, app);
  },
);

export const drop = commandFor(
  DROP_LESSON,
  async (invocation, { app, perform }, lesson: string) => {
    invocation.tell([
      ...invocation.progressStyle.hanging("Dropped: ", await perform({ lesson })),
      "",
    ]);
    return show(invocation, app);
  },
);
