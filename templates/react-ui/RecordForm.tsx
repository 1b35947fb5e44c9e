import { useState } from "react";
import { ApiError, save } from "./api";
import { FieldInput } from "./FieldInput";
import type { Resource, Row, Titles } from "./model";
import { fromInput } from "./values";

interface Props {
  resource: Resource;
  /** Null for a new record. */
  row: Row | null;
  titles: Titles;
  onSaved: () => void;
  onCancel: () => void;
}

export function RecordForm({ resource, row, titles, onSaved, onCancel }: Props) {
  const [error, setError] = useState<ApiError | null>(null);
  const [saving, setSaving] = useState(false);

  async function submit(form: FormData) {
    setSaving(true);
    try {
      const values = resource.fields.map((field) => [field.key, fromInput(field, String(form.get(field.key) ?? ""))]);
      await save(resource.path, row?.id, Object.fromEntries(values));
      onSaved();
    } catch (failure) {
      setError(ApiError.from(failure));
      setSaving(false);
    }
  }

  const keys = new Set(resource.fields.map(({ key }) => key));
  const general = [...(error?.errors ?? [])].flatMap(([key, messages]) => (keys.has(key) ? [] : messages));
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void submit(new FormData(event.currentTarget));
      }}
    >
      <h2>{row ? `${resource.label} #${row.id}` : `New ${resource.label.toLowerCase()}`}</h2>
      {error && <p role="alert">{[error.message, ...general].join(" ")}</p>}
      {resource.fields.map((field) => {
        const messages = error?.errors.get(field.key);
        return (
          <label key={field.key}>
            <span>
              {field.label} {!field.required && <small>optional</small>}
            </span>
            <FieldInput field={field} value={row?.[field.key]} titles={titles} invalid={messages !== undefined} />
            {messages && <small className="error">{messages.join(" ")}</small>}
          </label>
        );
      })}
      <div className="actions">
        <button type="submit" className="primary" disabled={saving}>
          Save
        </button>
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </form>
  );
}
