import type { App } from "../../../app/app.ts";
import { at, operation, plainOperation } from "../../../operations/operation.ts";
import { addLesson, dropLesson, findLesson, type Lessons, listLessons } from "../lessons/list.ts";

interface InRepo {
  readonly repo?: string | undefined;
}

type OfLesson = InRepo & { readonly lesson: string };

const told = (app: App, text: string): string =>
  `Every later author and reviewer in ${app.cwd} will be told: ${text}`;

async function listed<Input extends InRepo>(
  { app, perform }: { app: App; perform(input: Input): Promise<unknown> },
  request: Input,
): Promise<Lessons> {
  await perform(request);
  return listLessons(at(app, request.repo));
}

export const LIST_LESSONS = plainOperation({
  name: "list_lessons",
  route: "GET /lessons",
  summary:
    "The rules that a repository's authors and reviewers are given, and those that are proposed",
  input: ({ requests }) => requests.inRepo,
  output: ({ replies }) => replies.Lessons,
  run: (app, { repo }) => listLessons(at(app, repo)),
});

export const ADD_LESSON = operation({
  name: "add_lesson",
  route: "POST /lessons/add",
  summary: "Give a rule to every later author and reviewer in a repository",
  input: ({ requests }) => requests.lessonAdd,
  output: ({ replies }) => replies.Lessons,
  caution: async (app, { repo, text }) => told(at(app, repo), text),
  run: (app, { repo, text }: InRepo & { text: string }) => addLesson(at(app, repo), text),
  reply: listed,
});

export const KEEP_LESSON = operation({
  name: "keep_lesson",
  route: "POST /lessons/keep",
  summary: "Keep a rule that a change has proposed",
  input: ({ requests }) => requests.lesson,
  output: ({ replies }) => replies.Lessons,
  caution: async (app, { repo, lesson }) =>
    told(at(app, repo), (await findLesson(at(app, repo), lesson)).text),
  async run(app, { repo, lesson }: OfLesson) {
    const { text } = await findLesson(at(app, repo), lesson);
    await addLesson(at(app, repo), text);
    return text;
  },
  reply: listed,
});

export const DROP_LESSON = operation({
  name: "drop_lesson",
  route: "POST /lessons/drop",
  summary: "Drop a rule, whether it is kept or only proposed",
  input: ({ requests }) => requests.lesson,
  output: ({ replies }) => replies.Lessons,
  caution: async (app, { repo, lesson }) =>
    `This drops the lesson: ${(await findLesson(at(app, repo), lesson)).text}`,
  run: (app, { repo, lesson }: OfLesson) => dropLesson(at(app, repo), lesson),
  reply: listed,
});
