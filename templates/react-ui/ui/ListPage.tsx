import { useState } from "react";
import { Link, useSearch } from "../navigation";
import { Options } from "./FieldInput";
import type { Resource } from "./model";
import { Page } from "./Page";
import { Picker } from "./Picker";
import { RecordTable, type TableQuery } from "./RecordTable";

/** Its search, filters, order and page are in the address, so they can be linked to and gone back to. */
export function ListPage({ resource }: { resource: Resource }) {
  const [search, setSearch] = useSearch();
  const query = Object.fromEntries(search);
  // The address follows a moment behind the keys, so while the box has the focus it shows what was typed.
  const [typed, setTyped] = useState<string | null>(null);
  const isFiltered = Object.keys(query).some((key) => key !== "sort" && key !== "offset");
  const things = resource.pluralLabel.toLowerCase();
  const filter = (key: string, value: string) => change({ [key]: value, offset: "" });

  function change(changes: TableQuery) {
    // A quick second change comes before the first has been rendered.
    const next = { ...Object.fromEntries(new URLSearchParams(window.location.search)), ...changes };
    setSearch(new URLSearchParams(Object.entries(next).filter(([, value]) => value !== "")));
  }

  return (
    <Page
      title={resource.pluralLabel}
      actions={
        <Link href={`/${resource.path}/new`} className="button primary">
          New {resource.label.toLowerCase()}
        </Link>
      }
    >
      <div className="filters" role="search">
        <input
          type="search"
          aria-label={`Search ${things}`}
          placeholder={`Search ${things}…`}
          value={typed ?? query.q ?? ""}
          onBlur={() => setTyped(null)}
          onChange={({ target }) => {
            setTyped(target.value);
            filter("q", target.value);
          }}
        />
        {resource.fields.map((field) => {
          const key = `${field.key}.eq`;
          const value = search.get(key) ?? "";
          const any = `${field.label}: any`;
          if (field.target) {
            const ids = value ? [Number(value)] : [];
            return (
              <Picker
                key={key}
                path={field.target}
                label={field.label}
                ids={ids}
                onChange={(it) => filter(key, it.join())}
                inputProps={{ placeholder: any }}
              />
            );
          }
          if (field.type !== "enum" && field.type !== "boolean") return null;
          return (
            <select
              key={key}
              aria-label={field.label}
              value={value}
              onChange={({ target }) => filter(key, target.value)}
            >
              <option value="">{any}</option>
              <Options field={field} prefix={`${field.label}: `} />
            </select>
          );
        })}
        {isFiltered && (
          <button type="button" className="button" onClick={() => setSearch(new URLSearchParams())}>
            Clear
          </button>
        )}
      </div>
      <RecordTable
        resource={resource}
        query={query}
        onChange={change}
        empty={isFiltered ? `No ${things} match.` : `No ${things} yet.`}
      />
    </Page>
  );
}
