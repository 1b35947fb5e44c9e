import { type FieldType, isExact, isTextual } from "./field-type.ts";
import type { Item } from "./yaml-tree.ts";

// The values that a schema gives a field: its bounds, its scale and its default.

export interface Limits {
  /** On a number's value, or on a text's length. */
  readonly min: number | null;
  readonly max: number | null;
  /** The decimal places of a `decimal` or of `money`. */
  readonly scale: number | null;
}

export interface Default {
  /** As it is in JSON, where an exact number is a string. */
  readonly default: string | number | boolean | null;
  /** Its default is the day or the moment of the write. */
  readonly defaultsToNow: boolean;
}

type Say = (message: string) => void;

/** The length of a `string` or an `email` that has no `max`. */
const USUAL_LENGTH = 255;
const URL_LENGTH = 2000;
const MAX_LENGTH = 1_000_000;
const SHORTEST: Partial<Record<FieldType, number>> = { email: 6, url: 16 };
const MAX_SCALE = 8;
/** SQLite keeps this many digits of a decimal. */
const EXACT_DIGITS = 15;

const numberIn = (text = ""): number => (/^[-+.\de]+$/i.test(text) ? Number(text) : Number.NaN);

export const flagIn = (text = ""): boolean | null =>
  /^(true|false|yes|no)$/i.test(text) ? /^(true|yes)$/i.test(text) : null;

/** What a number of this type must be, if this one is not. */
function numberFault(value: number, type: FieldType, scale: number | null): string | null {
  if (scale !== null) {
    const fits = Number(value.toFixed(scale)) === value;
    return fits && Math.abs(value) < 10 ** (EXACT_DIGITS - scale)
      ? null
      : `a number with at most ${scale} decimal places and ${EXACT_DIGITS} digits`;
  }
  const fits =
    type === "number" ? Math.abs(value) <= Number.MAX_SAFE_INTEGER : Number.isSafeInteger(value);
  return fits ? null : `a ${type === "number" ? "" : "whole "}number, of at most 15 digits`;
}

function scaleOf(type: FieldType, given: Item | undefined, complain: Say): number | null {
  const usual = isExact(type) ? (type === "money" ? 2 : 4) : null;
  if (!given) return usual;
  const scale = numberIn(given.text);
  if (usual === null) complain("only a decimal or money has a scale");
  else if (Number.isInteger(scale) && scale >= 0 && scale <= MAX_SCALE) return scale;
  else complain(`scale must be a number of decimal places from 0 to ${MAX_SCALE}`);
  return usual;
}

export function limitsOf(
  type: FieldType,
  given: Partial<Record<"min" | "max" | "scale" | "type", Item>>,
  complain: Say,
): Limits {
  const textual = isTextual(type);
  const scale = scaleOf(type, given.scale, complain);
  const [min = null, max = null] = (["min", "max"] as const).map((key) => {
    if (!given[key]) return null;
    const value = numberIn(given[key].text);
    const least = key === "min" ? 0 : (SHORTEST[type] ?? 1);
    const fault = numberFault(value, type, scale);
    if (!textual && type !== "integer" && type !== "number" && scale === null)
      complain(`a ${type === "references" ? "list" : type} has no ${key}`);
    else if (fault) complain(`${key} must be ${fault}`);
    else if (textual && (value < least || value > MAX_LENGTH))
      complain(`${key} must be a length from ${least} to ${MAX_LENGTH}`);
    return value;
  });
  if (min !== null && max !== null && min > max) complain("min is greater than max");
  const length = Math.max(type === "url" ? URL_LENGTH : USUAL_LENGTH, min ?? 0);
  const usual = textual && type !== "text" ? length : null;
  return { min: textual ? min || null : min, max: max ?? usual, scale };
}

type Bounded = Limits & { readonly type: FieldType; readonly choices: readonly string[] };

/** `min` and `max` in words. */
export function boundsOf({ type, min, max }: Bounded): string {
  const unit = isTextual(type) ? " characters" : "";
  if (min !== null && max !== null) return `from ${min} to ${max}${unit}`;
  if (min !== null) return `at least ${min}${unit}`;
  return max === null ? "" : `at most ${max}${unit}`;
}

export function defaultOf(field: Bounded, text: string | undefined, complain: Say): Default {
  const isTime = field.type === "date" || field.type === "datetime";
  const defaultsToNow = isTime && /^(now|today)$/i.test(text ?? "");
  if (text === undefined || defaultsToNow) return { default: null, defaultsToNow };
  const [value, wanted] = valueIn(field, text);
  const size = isTextual(field.type) ? text.length : Number(value);
  if (wanted) complain(`default must be ${wanted}`);
  else if (size < (field.min ?? size) || size > (field.max ?? size))
    complain(`default must be ${boundsOf(field)}`);
  return { default: value, defaultsToNow };
}

/** With what it should have been, if it is not of the field's type. */
function valueIn(
  { type, scale, choices }: Bounded,
  text: string,
): [Default["default"], string | null] {
  const unless = (fits: boolean, wanted: string): string | null => (fits ? null : wanted);
  switch (type) {
    case "integer":
    case "number":
    case "decimal":
    case "money": {
      const value = numberIn(text);
      return [scale === null ? value : value.toFixed(scale), numberFault(value, type, scale)];
    }
    case "boolean":
      return [flagIn(text) ?? false, unless(flagIn(text) !== null, "true or false")];
    case "enum":
      return [text, unless(choices.includes(text), `one of ${choices.join(", ")}`)];
    case "date":
      return [text, unless(isMoment(`${text}T00:00:00Z`), "`today`, or a day such as 2030-01-31")];
    case "datetime":
      return [text, unless(isMoment(text), "`now`, or a time such as 2030-01-31T09:30:00Z")];
    case "email":
      return [text.toLowerCase(), unless(/^[^@\s]+@[^@\s]+$/.test(text), "an email address")];
    case "url":
      return [text, unless(/^https?:\/\/\S+$/.test(text), "an http or https address")];
    case "reference":
    case "references":
      return [text, "left out, since no record exists yet"];
    default:
      return [text, unless(text !== "", "a text")];
  }
}

const isMoment = (text: string): boolean => new Date(text).toJSON() === text.replace("Z", ".000Z");
