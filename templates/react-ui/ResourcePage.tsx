import { useEffect, useState } from "react";
import { ApiError, list, remove } from "./api";
import type { Resource, Row, Titles } from "./model";
import { RecordForm } from "./RecordForm";
import { RecordTable } from "./RecordTable";
import { RESOURCES } from "./resources";

const PAGE_SIZE = 25;
const MAX_OPTIONS = 1000;

interface Page {
  rows: Row[];
  hasMore: boolean;
  titles: Titles;
}

async function loadPage(resource: Resource, offset: number): Promise<Page> {
  const targets = RESOURCES.filter(({ path }) => resource.fields.some(({ target }) => target === path));
  const [rows, titles] = await Promise.all([
    list(resource.path, offset, PAGE_SIZE + 1),
    Promise.all(targets.map(async (target) => [target.path, await loadTitles(target)] as const)),
  ]);
  return { rows: rows.slice(0, PAGE_SIZE), hasMore: rows.length > PAGE_SIZE, titles: new Map(titles) };
}

async function loadTitles({ path, label, titleKey }: Resource): Promise<Map<number, string>> {
  const rows = await list(path, 0, MAX_OPTIONS);
  return new Map(rows.map((row) => [row.id, String((titleKey && row[titleKey]) ?? `${label} #${row.id}`)]));
}

/** One resource's list, newest first, with the form that adds and edits its records. */
export function ResourcePage({ resource }: { resource: Resource }) {
  // A new object loads the page again, even at the same offset.
  const [query, setQuery] = useState({ offset: 0 });
  const [page, setPage] = useState<Page | null>(null);
  const [editing, setEditing] = useState<{ row: Row | null } | null>(null);
  const [error, setError] = useState<string | null>(null);

  useEffect(() => {
    let current = true;
    loadPage(resource, query.offset).then(
      (loaded) => current && setPage(loaded),
      (failure) => current && setError(ApiError.from(failure).message),
    );
    return () => {
      current = false;
    };
  }, [resource, query]);

  function show(offset: number) {
    setEditing(null);
    setError(null);
    setQuery({ offset });
  }

  function confirmDelete(row: Row) {
    if (!window.confirm(`Delete ${resource.label.toLowerCase()} #${row.id}?`)) return;
    remove(resource.path, row.id).then(
      () => show(query.offset),
      (failure) => setError(ApiError.from(failure).message),
    );
  }

  return (
    <main>
      <header>
        <h1>{resource.pluralLabel}</h1>
        <button type="button" className="primary" disabled={!page} onClick={() => setEditing({ row: null })}>
          New {resource.label.toLowerCase()}
        </button>
      </header>
      {error && <p role="alert">{error}</p>}
      {page && editing && (
        <RecordForm
          key={editing.row?.id ?? "new"}
          resource={resource}
          row={editing.row}
          titles={page.titles}
          onSaved={() => show(editing.row ? query.offset : 0)}
          onCancel={() => setEditing(null)}
        />
      )}
      {page && (
        <RecordTable
          resource={resource}
          rows={page.rows}
          titles={page.titles}
          onEdit={(row) => setEditing({ row })}
          onDelete={confirmDelete}
        />
      )}
      {page && (query.offset > 0 || page.hasMore) && (
        <div className="actions">
          <button type="button" disabled={query.offset === 0} onClick={() => show(query.offset - PAGE_SIZE)}>
            Newer
          </button>
          <button type="button" disabled={!page.hasMore} onClick={() => show(query.offset + PAGE_SIZE)}>
            Older
          </button>
        </div>
      )}
    </main>
  );
}
