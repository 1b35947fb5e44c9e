import { type ReactNode, useState } from "react";
import type { RunBrief } from "../../client/index.ts";
import { Filter, RepoFilter } from "../parts/filter.tsx";
import { Empty, Loaded, Page } from "../parts/page.tsx";
import { PermissionsDialog } from "../parts/permissions.tsx";
import { RunRows } from "../parts/run-row.tsx";
import { route, setQuery } from "../route.ts";
import { api } from "../session.ts";
import { overlay } from "../shortcuts.tsx";
import { useLiveData } from "../use-data.ts";
import { capital, plural } from "../words.ts";

const named = (words: readonly string[]): [string, string][] =>
  words.map((it) => [it, capital(it)]);

const STATUSES = named(["running", "waiting", "succeeded", "failed", "cancelled"]);
const KINDS = named(["change", "workflow", "queue", "goal", "loop", "generate", "proof"]);

export function RunsPage(): ReactNode {
  const { query } = route.use();
  const { q, status, kind, repo, cursor } = Object.fromEntries(query);
  const search = { q, status: status as RunBrief["status"] | undefined, kind, repo, cursor };
  const page = useLiveData(["runs", search], () => api.runs(search));
  const isFiltered = Boolean(q || status || kind || repo);
  const [isAllowing, setAllowing] = useState(false);
  const turnTo = (next: string): void => {
    setQuery("cursor", next);
    scrollTo(0, 0);
  };
  return (
    <Page
      title="Runs"
      lead={
        page.value
          ? `${plural(page.value.total, "run")}${isFiltered ? " found" : ""}, newest first.`
          : "\u00a0"
      }
      aside={
        <button type="button" className="button" onClick={() => setAllowing(true)}>
          Permissions…
        </button>
      }
    >
      {isAllowing && <PermissionsDialog repo={repo} onClose={() => setAllowing(false)} />}
      <search className="filters" onChange={() => setQuery("cursor", "")}>
        <input
          type="search"
          aria-label="Search the runs"
          placeholder="Search by title, id, branch or repository"
          value={q ?? ""}
          onChange={({ target }) => setQuery("q", target.value)}
        />
        <Filter name="status" any="Any status" options={STATUSES} />
        <Filter name="kind" any="Any kind" options={KINDS} />
        <RepoFilter />
      </search>
      <Loaded data={page}>
        {({ runs, next }) => (
          <>
            {runs.length > 0 && <RunRows runs={runs} />}
            {runs.length === 0 && isFiltered && (
              <Empty title="No run matches.">Try fewer words, or fewer filters.</Empty>
            )}
            {runs.length === 0 && !isFiltered && (
              <Empty title="There are no runs yet.">
                <button
                  type="button"
                  className="button primary"
                  onClick={() => overlay.set("start")}
                >
                  Start a change
                </button>
              </Empty>
            )}
            <div className="buttons more">
              {cursor && (
                <button type="button" className="button" onClick={() => turnTo("")}>
                  Newest
                </button>
              )}
              {next && (
                <button type="button" className="button" onClick={() => turnTo(next)}>
                  Older
                </button>
              )}
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
