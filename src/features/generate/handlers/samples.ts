import { isExact, isTextual } from "./field-type.ts";
import type { Entity } from "./schema.ts";
import type { Field } from "./schema-field.ts";

/** How a test makes a valid value for its `n`th record, counted from 1. Only one of these is set. */
export interface Sample {
  /** The same for every record. */
  readonly value: string | number | boolean | null;
  /** `n` between two texts, with leading zeros up to `digits`. */
  readonly text: { before: string; digits: number; after: string } | null;
  /** A number to add `n` to. */
  readonly offset: number | null;
  /** Values to take in turn. */
  readonly cycle: readonly (string | boolean)[] | null;
  /** A reference needs a record of its own, where otherwise any would do. */
  readonly fresh: boolean;
}

const NONE: Sample = { value: null, text: null, offset: null, cycle: null, fresh: false };

const within = ({ min, max }: Field, wanted: number): number =>
  Math.min(Math.max(wanted, min ?? wanted), max ?? Number.MAX_SAFE_INTEGER);

export function sampleOf(field: Field, { fields, uniques }: Entity): Sample {
  const { type, min, max, scale, choices, target } = field;
  const varies = field.unique || uniques.some((set) => set.includes(field.snake));
  const earlier = fields.slice(0, fields.indexOf(field));
  if (target) {
    // A test deletes what a record points at, and no other reference may decide what that does.
    const follows = fields.some(({ onDelete }) => onDelete === "cascade" || onDelete === "clear");
    return { ...NONE, fresh: varies || follows || earlier.some((it) => it.target === target) };
  }
  if (isTextual(type)) return { ...NONE, text: textOf(field) };
  if (type === "boolean" || type === "enum") {
    const cycle = type === "enum" ? choices : [true, false];
    return varies ? { ...NONE, cycle } : { ...NONE, value: field.default ?? cycle[0] ?? null };
  }
  if (type === "date" || type === "datetime") {
    // A later field gets a later day, as a rule about a start and an end would want.
    const after = `-01-${10 + Math.min(earlier.length, 18)}${type === "date" ? "" : "T09:30:00Z"}`;
    const text = { before: "21", digits: 2, after };
    return varies ? { ...NONE, text } : { ...NONE, value: `2100${after}` };
  }
  if (isExact(type) && scale) {
    const value = within(field, varies ? (min ?? 1) : 19.5).toFixed(scale);
    const digits = Math.min(scale, 2);
    // Its last places count up from zero, so it starts a step inside the bounds.
    const step = 10 ** (digits - scale);
    const start = Math.ceil(Math.min(Number(value), (max ?? Infinity) - step) / step) * step;
    const before = (start < 0 ? start + step : start).toFixed(scale).slice(0, -digits);
    return varies ? { ...NONE, text: { before, digits, after: "" } } : { ...NONE, value };
  }
  if (varies) return { ...NONE, offset: within(field, Math.min(1, (max ?? 100) - 99)) - 1 };
  const value = within(field, Number(field.default || (type === "number" ? 1.5 : 1)));
  return { ...NONE, value: isExact(type) ? String(value) : value };
}

function textOf({ type, kebab, min, max }: Field): Sample["text"] {
  const room = max ?? Infinity;
  const isRoomy = room > 30;
  const host = isRoomy ? "example.com" : "a.io";
  const after = type === "email" ? `@${host}` : "";
  const digits = Math.min(2, room - after.length);
  const start = type === "url" ? `https://${host}/` : `${kebab}-`;
  const fixed = digits + after.length;
  return { before: start.padEnd((min ?? 0) - fixed, "x").slice(0, room - fixed), digits, after };
}

/** One of the two fixed values that the variable `samples` gives a field. */
export function fixedSample(field: Field, variant: 0 | 1): string | number | boolean {
  const { type, min, max, scale, choices, kebab } = field;
  switch (type) {
    case "boolean":
      return variant === 0;
    case "enum":
      return choices[variant % choices.length] ?? "";
    case "date":
      return `2030-01-1${variant}`;
    case "datetime":
      return `2030-01-1${variant}T09:30:00Z`;
    case "integer":
    case "number":
    case "decimal":
    case "money": {
      const value = within(field, within(field, type === "number" ? 1.5 : 1) + variant);
      return scale === null ? value : value.toFixed(scale);
    }
    case "email": {
      const address = `${"ab"[variant]}@${(max ?? 0) < 13 ? "a.io" : "example.com"}`;
      return address.padStart(min ?? 0, "x");
    }
    case "url":
      return `https://a.io/${variant}`.padEnd(min ?? 0, "x");
    default:
      return `${["first", "other"][variant]}-${kebab}`
        .padEnd(min ?? 0, "x")
        .slice(0, max ?? undefined);
  }
}
