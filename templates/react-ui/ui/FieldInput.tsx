import { type ChangeEvent, useId } from "react";
import { type Control, useController } from "react-hook-form";
import type { Field, FieldType } from "./model";
import { Picker } from "./Picker";
import { type Draft, faultIn, format, idsIn, isNumeric } from "./values";

export type Drafts = Record<string, Draft>;

/** A bare key such as `toString` would be found on every object. */
export const nameOf = (key: string) => `field_${key}`;

const INPUT_TYPES: Partial<Record<FieldType, string>> = {
  email: "email",
  url: "url",
  date: "date",
  datetime: "datetime-local",
};

export function FieldInput({ field, control }: { field: Field; control: Control<Drafts> }) {
  const id = useId();
  const {
    field: { value, onChange, ref },
    fieldState: { error },
  } = useController({ name: nameOf(field.key), control, rules: { validate: (draft) => faultIn(field, draft) } });
  const common = {
    id,
    ref,
    "aria-invalid": Boolean(error),
    "aria-required": field.required,
    "aria-describedby": error && `${id}-error`,
  };
  const text = {
    ...common,
    value: String(value),
    onChange: (event: ChangeEvent<{ value: string }>) => onChange(event.target.value),
  };

  function input() {
    if (field.target) {
      return (
        <Picker
          path={field.target}
          label={field.label}
          ids={idsIn(value)}
          onChange={onChange}
          multiple={field.type === "references"}
          inputProps={common}
        />
      );
    }
    if (typeof value === "boolean")
      return <input type="checkbox" {...common} checked={value} onChange={(event) => onChange(event.target.checked)} />;
    if (field.type === "text") return <textarea rows={4} {...text} />;
    if (field.type === "enum" || field.type === "boolean") {
      return (
        <select {...text}>
          <option value="">{field.required ? "Choose…" : "None"}</option>
          <Options field={field} />
        </select>
      );
    }
    const placeholder = field.type === "money" ? (0).toFixed(field.scale ?? 2) : undefined;
    return (
      <input
        type={INPUT_TYPES[field.type] ?? "text"}
        inputMode={isNumeric(field) ? "decimal" : undefined}
        placeholder={placeholder}
        {...text}
      />
    );
  }

  return (
    <div className="field" data-type={field.type}>
      <div className="caption">
        <label htmlFor={id}>{field.label}</label>
        {!field.required && <small className="muted">Optional</small>}
      </div>
      {input()}
      {error && (
        <p id={`${id}-error`} role="alert" className="error">
          {error.message}
        </p>
      )}
    </div>
  );
}

export function Options({ field, prefix = "" }: { field: Field; prefix?: string }) {
  return (field.choices ?? [true, false]).map((choice) => (
    <option key={String(choice)} value={String(choice)}>
      {prefix + format(field, choice)}
    </option>
  ));
}
