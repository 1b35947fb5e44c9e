import type { Field, Titles, Value } from "./model";
import { toInput } from "./values";

interface Props {
  field: Field;
  value: Value | undefined;
  titles: Titles;
  invalid: boolean;
}

export function FieldInput({ field, value, titles, invalid }: Props) {
  const { key, type, required, min, max } = field;
  const text = toInput(field, value);
  const common = { name: key, required, defaultValue: text, "aria-invalid": invalid };

  if (type === "boolean" && required) {
    return <input type="checkbox" name={key} value="true" defaultChecked={value === true} />;
  }
  switch (type) {
    case "boolean":
    case "enum":
    case "reference": {
      const options = optionsOf(field, titles);
      // Saving must not drop a stored value that the list does not offer.
      if (text !== "" && !options.has(text)) options.set(text, text);
      return (
        <select {...common}>
          <option value="">{required ? "Choose…" : "None"}</option>
          {[...options].map(([option, label]) => (
            <option key={option} value={option}>
              {label}
            </option>
          ))}
        </select>
      );
    }
    case "text":
      return <textarea {...common} rows={4} minLength={min} maxLength={max} />;
    case "integer":
    case "number":
      return <input {...common} type="number" min={min} max={max} step={type === "number" ? "any" : 1} />;
    case "date":
      return <input {...common} type="date" />;
    case "datetime":
      return <input {...common} type="datetime-local" step={1} />;
    default:
      return <input {...common} type={type === "email" ? "email" : "text"} minLength={min} maxLength={max} />;
  }
}

function optionsOf({ choices, target }: Field, titles: Titles): Map<string, string> {
  if (choices) return new Map(choices.map((choice) => [choice, choice]));
  if (target) return new Map([...(titles.get(target) ?? [])].map(([id, title]) => [String(id), title]));
  return new Map([
    ["true", "Yes"],
    ["false", "No"],
  ]);
}
