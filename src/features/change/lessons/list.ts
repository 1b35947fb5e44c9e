import { requireRepository } from "../../../adapters/git/repository.ts";
import type { App } from "../../../app/app.ts";
import { InputError } from "../../../kernel/errors.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { asLesson, MAX_LESSON_CHARS } from "../machine/lessons.ts";
import { CHANGE } from "../record.ts";
import { openProposals, type Proposal } from "./proposals.ts";
import { editLessons, idOf, readLessons } from "./store.ts";

/** Every agent reads them all, and a longer list would be skimmed. */
const MAX_KEPT = 30;
const MAX_DROPPED = 1000;

const LIST = remedy("List the lessons", "list_lessons", {});

export interface Lessons {
  readonly kept: readonly { readonly id: string; readonly text: string }[];
  readonly proposed: readonly Proposal[];
}

const repositoryOf = async (app: App): Promise<string> =>
  (await requireRepository(app.cwd, app.env)).gitDir;

export async function listLessons(app: App): Promise<Lessons> {
  const repo = await repositoryOf(app);
  const stored = await readLessons(app, repo);
  return {
    kept: stored.kept.map((text) => ({ id: idOf(text), text })),
    proposed: openProposals(await app.engine.list({ kind: CHANGE, repo }), stored),
  };
}

export async function addLesson(app: App, words: string): Promise<void> {
  const text = asLesson(words);
  if (!text || text.length > MAX_LESSON_CHARS) {
    const message = `A lesson is one rule of up to ${MAX_LESSON_CHARS} characters, such as "Keep money in whole cents." Anything longer belongs in the repository's AGENTS.md.`;
    throw new InputError("invalid_lesson", message);
  }
  await editLessons(app, await repositoryOf(app), ({ kept, dropped }) => {
    if (kept.some((it) => idOf(it) === idOf(text))) return { kept, dropped };
    if (kept.length >= MAX_KEPT) {
      const message = `A repository can have ${MAX_KEPT} lessons, and this one has. Drop one first.`;
      throw new InputError("too_many_lessons", message, { remedies: [LIST] });
    }
    return { kept: [...kept, text], dropped };
  });
}

export async function findLesson(app: App, prefix: string): Promise<{ id: string; text: string }> {
  const { kept, proposed } = await listLessons(app);
  const [found, other] = [...kept, ...proposed].filter(({ id }) =>
    id.startsWith(prefix.trim().toLowerCase()),
  );
  if (found && !other && prefix.trim()) return found;
  const message = `${found ? "Several lessons of this repository begin with" : "This repository has no lesson"} "${prefix}".`;
  throw new InputError("unknown_lesson", message, { remedies: [LIST] });
}

export async function dropLesson(app: App, prefix: string): Promise<string> {
  const { id, text } = await findLesson(app, prefix);
  await editLessons(app, await repositoryOf(app), ({ kept, dropped }) => ({
    kept: kept.filter((it) => idOf(it) !== id),
    dropped: [...dropped, id].slice(-MAX_DROPPED),
  }));
  return text;
}
