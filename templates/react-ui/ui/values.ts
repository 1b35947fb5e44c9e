import type { Field, Value } from "./model";

/** What a field's control holds. */
export type Draft = string | boolean | readonly number[];

export const isNumeric = ({ type }: Field) => ["integer", "number", "decimal", "money"].includes(type);

export const idsIn = (value: Value | undefined): readonly number[] =>
  typeof value === "number" ? [value] : Array.isArray(value) ? value : [];

/** As `<input type="datetime-local">` wants it. */
function localTime(moment: Date): string {
  return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

const withoutZeros = (decimal: string) => (decimal.includes(".") ? decimal.replace(/\.?0+$/, "") : decimal);

export function toDraft(field: Field, value: Value | undefined): Draft {
  if (field.target) return idsIn(value);
  if (field.type === "boolean" && field.required) return value === true;
  const text = String(value ?? "");
  if (field.type === "datetime" && text) return localTime(text === "now" ? new Date() : new Date(text));
  if (field.type === "date" && text === "now") return localTime(new Date()).slice(0, 10);
  return field.type === "decimal" ? withoutZeros(text) : text;
}

export function toValue({ type }: Field, draft: Draft): Value {
  if (typeof draft !== "string") return type === "reference" ? (idsIn(draft)[0] ?? null) : draft;
  if (draft.trim() === "") return null;
  if (type === "integer" || type === "number") return Number(draft);
  if (type === "datetime") return new Date(draft).toISOString();
  return type === "boolean" ? draft === "true" : draft.trim();
}

/** What keeps a draft from being sent. Everything else is for the API to judge. */
export function faultIn(field: Field, draft: Draft): string | undefined {
  if (typeof draft === "boolean") return;
  const given = typeof draft === "string" ? draft.trim() : draft.join();
  if (given === "") return field.required ? "This is required." : undefined;
  if (!isNumeric(field)) return;
  if (field.type === "number") return Number.isFinite(Number(given)) ? undefined : "Must be a number.";
  const places = field.scale ?? (field.type === "integer" ? 0 : 2);
  if (new RegExp(`^-?(?=\\.?\\d)\\d*(\\.\\d{0,${places}})?$`).test(given)) return;
  return places === 0
    ? "Must be a whole number."
    : `Must be a number with at most ${places} decimal places, such as ${(19.99).toFixed(Math.min(places, 2))}.`;
}

export function format({ type }: Field, value: Value): string {
  const text = String(value);
  switch (type) {
    case "boolean":
      return value ? "Yes" : "No";
    case "date":
      return new Date(`${text}T00:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
    case "datetime":
      return new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    case "decimal":
      return withoutZeros(text);
    case "money":
      return text.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
    case "enum":
      return text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");
    default:
      return text;
  }
}
