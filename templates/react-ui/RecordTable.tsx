import type { Resource, Row, Titles } from "./model";
import { display } from "./values";

interface Props {
  resource: Resource;
  rows: readonly Row[];
  titles: Titles;
  onEdit: (row: Row) => void;
  onDelete: (row: Row) => void;
}

export function RecordTable({ resource, rows, titles, onEdit, onDelete }: Props) {
  if (rows.length === 0) return <p className="empty">No {resource.pluralLabel.toLowerCase()} here yet.</p>;
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            <th>#</th>
            {resource.fields.map(({ key, label }) => (
              <th key={key}>{label}</th>
            ))}
            <th aria-label="Actions" />
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.id}>
              <td>{row.id}</td>
              {resource.fields.map((field) => (
                <td key={field.key}>{display(field, row[field.key], titles)}</td>
              ))}
              <td>
                <div className="actions">
                  <button type="button" onClick={() => onEdit(row)}>
                    Edit
                  </button>
                  <button type="button" onClick={() => onDelete(row)}>
                    Delete
                  </button>
                </div>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
