import { Link } from "../navigation";
import { FieldValue } from "./FieldValue";
import { Loaded } from "./Loaded";
import type { Resource } from "./model";
import { useRecords } from "./queries";
import { columnsOf, titleOf } from "./resources";
import { isNumeric } from "./values";

export type TableQuery = Readonly<Record<string, string>>;

interface Props {
  resource: Resource;
  /** The API's parameters. */
  query: TableQuery;
  /** Asks for another `sort` or `offset`, to be merged into them. */
  onChange: (changes: TableQuery) => void;
  /** The key of a column to leave out. */
  without?: string;
  empty?: string;
}

export function RecordTable({ resource, query, onChange, without, empty = "Nothing here yet." }: Props) {
  const [offset, limit] = [Number(query.offset || 0), Number(query.limit || 25)];
  const records = useRecords(resource.path, { ...query, limit: String(limit) });
  const columns = columnsOf(resource).filter(({ key }) => key !== without);
  const title = resource.fields.find(({ key }) => key === resource.titleKey) ?? { key: "id", label: resource.label };
  const firstColumn = { ...resource, moreTitleKeys: [] };
  const turnTo = (at: number) => onChange({ offset: at > 0 ? String(at) : "" });

  function heading({ key, label }: { key: string; label: string }, className?: string) {
    const order = query.sort === key ? "ascending" : query.sort === `-${key}` ? "descending" : undefined;
    return (
      <th key={key} aria-sort={order} className={className}>
        <button type="button" onClick={() => onChange({ offset: "", sort: order === "ascending" ? `-${key}` : key })}>
          {label}
        </button>
      </th>
    );
  }

  return (
    <Loaded query={records}>
      {({ rows, total }) =>
        total === 0 ? (
          <p className="card empty">{empty}</p>
        ) : (
          <div className="card records" aria-busy={records.isPlaceholderData}>
            <div className="scroll">
              <table>
                <thead>
                  <tr>
                    {heading(title)}
                    {columns.map((it) =>
                      it.target ? <th key={it.key}>{it.label}</th> : heading(it, isNumeric(it) ? "numeric" : undefined),
                    )}
                  </tr>
                </thead>
                <tbody>
                  {rows.map((row) => (
                    <tr key={row.id}>
                      <th scope="row">
                        <Link href={`/${resource.path}/${row.id}`}>{titleOf(firstColumn, row)}</Link>
                      </th>
                      {columns.map((field) => (
                        <td
                          key={field.key}
                          data-label={field.label}
                          className={isNumeric(field) ? "numeric" : undefined}
                        >
                          <FieldValue field={field} row={row} among={rows} />
                        </td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
            <div className="pager">
              <span className="muted">
                {rows.length > 0 && rows.length < total && `${offset + 1}–${offset + rows.length} of `}
                {total.toLocaleString()} {total === 1 ? "record" : "records"}
              </span>
              {rows.length < total && (
                <div className="toolbar">
                  <button
                    type="button"
                    className="button"
                    disabled={offset === 0}
                    onClick={() => turnTo(Math.min(offset, total) - limit)}
                  >
                    Previous
                  </button>
                  <button
                    type="button"
                    className="button"
                    disabled={offset + limit >= total}
                    onClick={() => turnTo(offset + limit)}
                  >
                    Next
                  </button>
                </div>
              )}
            </div>
          </div>
        )
      }
    </Loaded>
  );
}
