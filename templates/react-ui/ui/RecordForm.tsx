import { useState } from "react";
import { useForm } from "react-hook-form";
import { ApiError } from "./api";
import { type Drafts, FieldInput, nameOf } from "./FieldInput";
import type { Field, Values } from "./model";
import { toDraft, toValue } from "./values";

interface Props {
  fields: readonly Field[];
  initial?: Values;
  submitLabel: string;
  danger?: boolean;
  /** If it throws an ApiError, each message is shown beside its field. */
  onSubmit: (values: Values) => Promise<unknown>;
  onCancel: () => void;
}

export function RecordForm({ fields, initial = {}, submitLabel, danger, onSubmit, onCancel }: Props) {
  const inputs = fields.filter(({ readonly }) => !readonly);
  const [given] = useState(() => new Map(Object.entries(initial)));
  const [defaultValues] = useState<Drafts>(() =>
    Object.fromEntries(
      inputs.map((it) => [nameOf(it.key), toDraft(it, given.has(it.key) ? given.get(it.key) : it.default)]),
    ),
  );
  const { control, handleSubmit, setError, formState } = useForm<Drafts>({ defaultValues });

  function valueOf(field: Field, drafts: Drafts) {
    const draft = drafts[nameOf(field.key)] ?? "";
    // The control has no seconds, so a time that was not touched goes back as it came.
    const isKept = field.type === "datetime" && draft === defaultValues[nameOf(field.key)];
    return (isKept && given.get(field.key)) || toValue(field, draft);
  }

  async function submit(drafts: Drafts) {
    try {
      await onSubmit(Object.fromEntries(inputs.map((it) => [it.key, valueOf(it, drafts)])));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const elsewhere: string[] = [];
      for (const [key, messages] of error.errors) {
        if (inputs.some((it) => it.key === key)) setError(nameOf(key), { message: messages.join(" ") });
        else elsewhere.push(...messages);
      }
      setError("root", { message: elsewhere.join(" ") || error.message });
    }
  }

  return (
    <form noValidate onSubmit={handleSubmit(submit)}>
      {inputs.map((field) => (
        <FieldInput key={field.key} field={field} control={control} />
      ))}
      {formState.errors.root && (
        <p role="alert" className="alert">
          {formState.errors.root.message}
        </p>
      )}
      <div className="toolbar">
        <button type="button" className="button" onClick={onCancel}>
          Cancel
        </button>
        <button className={danger ? "button danger primary" : "button primary"} disabled={formState.isSubmitting}>
          {submitLabel}
        </button>
      </div>
    </form>
  );
}
