import type { Field, Titles, Value } from "./model";

/** A stored value as the text of its form control. */
export function toInput(field: Field, value: Value | undefined): string {
  if (value === null || value === undefined) return "";
  if (field.type !== "datetime") return String(value);
  const moment = new Date(String(value));
  const local = new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19);
}

/** The reverse. An unticked checkbox sends nothing, so its text is empty. */
export function fromInput(field: Field, text: string): Value {
  if (field.type === "boolean" && field.required) return text === "true";
  if (text.trim() === "") return null;
  switch (field.type) {
    case "boolean":
      return text === "true";
    case "integer":
    case "number":
    case "reference":
      return Number(text);
    case "datetime":
      return new Date(text).toISOString();
    default:
      return text;
  }
}

export function display(field: Field, value: Value | undefined, titles: Titles): string {
  if (value === null || value === undefined) return "–";
  if (field.target) return titles.get(field.target)?.get(Number(value)) ?? `#${value}`;
  if (field.type === "boolean") return value ? "Yes" : "No";
  return field.type === "datetime" ? new Date(String(value)).toLocaleString() : String(value);
}
