import { Git } from "../../adapters/git/git.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import { listPanes, type Pane } from "../../adapters/tmux/panes.ts";
import type { Tmux } from "../../adapters/tmux/tmux.ts";
import type { App } from "../../app/app.ts";
import { findRun } from "../../app/runs.ts";
import { explain, InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { some } from "../../kernel/text.ts";
import { findChange, type Known } from "../change/find.ts";
import { fleetState } from "./fleet.ts";
import type { Survey } from "./survey.ts";

export const PANE_ID = /^%\d+$/;

/** The pane that a person means, by its id, its change, or failing those its branch. */
export async function findPane(app: App, tmux: Tmux, survey: Survey, name: string): Promise<Pane> {
  const panes = await listPanes(tmux);
  const gone = new InputError(
    "pane_gone",
    `Pane ${PANE_ID.test(name) ? "" : "for "}${name} is gone.`,
    { remedies: [remedy("List the panes", "map_panes", {})] },
  );
  if (PANE_ID.test(name)) return panes.find(({ id }) => id === name) ?? Promise.reject(gone);

  const entries = Object.values((await fleetState(app, tmux.socket)).entries);
  const known = entries.some(({ change }) => change === name) ? name : await changeNamed(app, name);
  const branch = known === null ? await branchNamed(app, name) : null;
  const enrolled = entries.filter(({ change }) => known !== null && change === known);
  const hits: Pane[] = [];
  for (const pane of panes) {
    const place = await survey.locate(pane);
    const isEnrolled = enrolled.some((it) => it.pane === pane.id && it.birth === pane.birth);
    const isThere =
      known === null
        ? place.branch === branch?.name && place.repo === branch.repo
        : place.change === known;
    if (enrolled.length > 0 ? isEnrolled : isThere) hits.push(pane);
  }
  const workers = hits.filter(({ role }) => role === "worker");
  const [only, ...others] = workers.length > 0 ? workers : hits;
  if (others.length === 0) return only ?? Promise.reject(gone);
  const message = `${name} is in the panes ${some(hits.map(({ id }) => id))}. Name one by its id.`;
  throw new InputError("ambiguous_pane", message);
}

const unlessUnknown = (error: unknown): null => {
  if (["unknown_run", "not_a_change"].includes(explain(error).code)) return null;
  throw error;
};

export function knownChange(app: App, name: string): Promise<Known | null> {
  return findChange(app, name).catch(unlessUnknown);
}

async function changeNamed(app: App, name: string): Promise<string | null> {
  return (await knownChange(app, name))?.name ?? findRun(app, name).catch(unlessUnknown);
}

/** The one branch, here or on a remote, whose name holds the text. No tick ever guesses so. */
export async function branchNamed(app: App, text: string): Promise<{ name: string; repo: string }> {
  const location = await findRepository(app.cwd, app.env);
  const git = location && Git.at(location.root, app.env);
  const refs = await git?.run([
    "for-each-ref",
    "--format=%(refname)",
    "refs/heads",
    "refs/remotes",
  ]);
  const all = (refs?.split("\n") ?? []).map((it) =>
    it.replace(/^refs\/(heads|remotes\/[^/]+)\//, ""),
  );
  const names = [...new Set(all)].filter(
    (it) => text !== "" && it !== "HEAD" && it.toLowerCase().includes(text.toLowerCase()),
  );
  const [name, ...others] = names.includes(text) ? [text] : names;
  if (!git || name === undefined)
    throw new InputError("unknown_run", `No change or branch here is called "${text}".`, {
      remedies: [remedy("List the panes", "map_panes", {})],
    });
  if (others.length > 0)
    throw new InputError(
      "ambiguous_run",
      `"${text}" could be the branches ${some(names)}. Type more of it.`,
    );
  const [main = ""] = await git.list(["worktree", "list", "--porcelain", "-z"]);
  return { name, repo: main.replace(/^worktree /, "") };
}
