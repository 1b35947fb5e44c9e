import { own } from "../../../kernel/record.ts";
import { type Names, namesOf } from "./names.ts";
import { type Complain, type Item, settingsOf } from "./yaml-tree.ts";

const PLAIN_TYPES = [
  ...["string", "text", "email", "integer", "number", "boolean", "date", "datetime"],
] as const;

export const FIELD_TYPES = [...PLAIN_TYPES, "enum", "reference"] as const;

export type FieldType = (typeof FIELD_TYPES)[number];

export interface Field extends Names {
  readonly line: number;
  readonly type: FieldType;
  readonly required: boolean;
  readonly unique: boolean;
  /** On a number's value, or on a text's length. */
  readonly min: number | null;
  readonly max: number | null;
  readonly choices: readonly string[];
  /** The `snake` name of the entity that a reference points at. */
  readonly target: string | null;
}

const ALIASES: Readonly<Record<string, FieldType>> = {
  ...{ str: "string", int: "integer", long: "integer", bool: "boolean", timestamp: "datetime" },
  ...{ float: "number", double: "number", decimal: "number", ref: "reference" },
};

const KEYS = ["type", "required", "unique", "min", "max", "choices", "to", "label"] as const;

/** The length of a `string` or an `email` that has no `max`. */
const USUAL_LENGTH = 255;
const MAX_LENGTH = 1_000_000;
const SHORTEST_EMAIL = 6;

export const isTextual = (type: FieldType): boolean => ["string", "text", "email"].includes(type);

/** On one line, since it goes into string literals of every language. */
export function oneLine({ text = "" }: Item): string {
  return text.replace(/[\s\p{Cc}\p{Cs}]+/gu, " ").trim();
}

/** `entities` has the names as they were written. Null if the field has no type. */
export function readField(
  [name, item]: readonly [string, Item],
  entities: readonly string[],
  complain: Complain,
): Field | null {
  const { line } = item;
  const given = item.entries ? settingsOf(item, KEYS, complain) : { type: item };
  const listed = given.choices?.list ?? given.type?.list;
  const written = given.type?.text || (listed ? "enum" : given.to ? "reference" : "");
  const kind = typeOf(written.replace(/\s*\?$/, ""), given.to?.text, entities);
  if (typeof kind === "string") {
    complain(line, kind);
    return null;
  }
  const { type, target } = kind;
  const choices = [...new Set(listed?.map(oneLine))];
  if (type === "enum" && (choices.length === 0 || choices.includes("")))
    complain(line, "list its choices, such as [open, closed], with none empty");
  if (listed && type !== "enum") complain(line, "only an enum has choices");
  if (given.to && !target) complain(line, "only a reference has `to`");

  const flag = (key: "required" | "unique", usual: boolean): boolean => {
    const text = given[key] ? (given[key].text ?? "") : String(usual);
    if (!/^(true|false|yes|no)$/i.test(text)) complain(line, `${key} must be true or false`);
    return /^(true|yes)$/i.test(text);
  };
  // A reference `book` and a reference `book_id` are the same field.
  const stem = namesOf(name.replace(target ? /([ _-][iI][dD]|(?<=\p{Ll})I[dD])$/u : /$/, ""));
  const label = given.label ? oneLine(given.label) : stem.label;
  return {
    ...namesOf(target ? `${stem.snake}_id` : stem.snake, label),
    line,
    type,
    target,
    choices,
    required: flag("required", !written.endsWith("?")),
    unique: flag("unique", false),
    ...boundsOf(type, given, (message) => complain(line, message)),
  };
}

/** Gives what is wrong as a string. An entity called `Date` or `Text` wins where it is spelt so. */
function typeOf(
  written: string,
  to: string | undefined,
  entities: readonly string[],
): { type: FieldType; target: string | null } | string {
  const word = written.toLowerCase();
  const builtIn = FIELD_TYPES.find((it) => it === word) ?? own(ALIASES, word);
  const isEntity = written !== word && entities.includes(written);
  if (builtIn && builtIn !== "reference" && !isEntity) return { type: builtIn, target: null };
  const wanted = builtIn && !isEntity ? (to ?? "") : written;
  const flat = (name: string): string => namesOf(name).pascal.toLowerCase();
  const entity = entities.find((name) => flat(name) === flat(wanted));
  if (entity && !wanted.includes("[")) return { type: "reference", target: namesOf(entity).snake };
  const cause = wanted === "" ? "it has no type" : `"${wanted}" is neither a type nor an entity`;
  return `${cause}. The types are ${PLAIN_TYPES.join(", ")}, and the entities are ${entities.join(", ")}`;
}

function boundsOf(
  type: FieldType,
  given: { readonly min?: Item; readonly max?: Item; readonly type?: Item },
  complain: (message: string) => void,
): Pick<Field, "min" | "max"> {
  const textual = isTextual(type);
  const [min = null, max = null] = (["min", "max"] as const).map((key) => {
    if (!given[key]) return null;
    const value = /^[-+.\de]+$/i.test(given[key].text ?? "") ? Number(given[key].text) : Number.NaN;
    const least = key === "min" ? 0 : type === "email" ? SHORTEST_EMAIL : 1;
    if (!textual && type !== "integer" && type !== "number") complain(`a ${type} has no ${key}`);
    else if (
      type === "number"
        ? !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)
        : !Number.isSafeInteger(value)
    )
      complain(`${key} must be a ${type === "number" ? "" : "whole "}number, of at most 15 digits`);
    else if (textual && (value < least || value > MAX_LENGTH))
      complain(`${key} must be a length from ${least} to ${MAX_LENGTH}`);
    return value;
  });
  if (min !== null && max !== null && min > max) complain("min is greater than max");
  const usual = textual && type !== "text" ? Math.max(USUAL_LENGTH, min ?? 0) : null;
  return { min: textual ? min || null : min, max: max ?? usual };
}
