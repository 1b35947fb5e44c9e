import { own } from "../../../kernel/record.ts";
import { isTextual, listOf, type Typed, typeOf } from "./field-type.ts";
import { type Default, defaultOf, flagIn, type Limits, limitsOf } from "./field-values.ts";
import { type Names, namesOf, pluralOf } from "./names.ts";
import { pluralSlip, spellingSlip } from "./schema-slips.ts";
import { type Complain, type Item, settingsOf } from "./yaml-tree.ts";

type OnDelete = "restrict" | "cascade" | "clear";

export interface Field extends Names, Typed, Limits, Default {
  readonly line: number;
  /** Its name without `_id`, or for `tag_ids`, `tags`. */
  readonly stem: Names;
  readonly required: boolean;
  readonly unique: boolean;
  readonly choices: readonly string[];
  /** The application sets it, and a request cannot. */
  readonly readonly: boolean;
  /** It is set to the time of the first write, or of each. */
  readonly stamp: "created" | "updated" | null;
  /** What becomes of a record when the one that this reference points at is deleted. */
  readonly onDelete: OnDelete | null;
}

/** A field as it is written, before its list has been matched with the other entity. */
export interface WrittenField extends Field {
  readonly via: string | null;
  /** Null if the schema does not say. */
  readonly manyToMany: boolean | null;
}

const KEYS = [
  ...["type", "required", "unique", "min", "max", "choices", "to", "label", "scale", "default"],
  ...["readonly", "on_delete", "via", "many_to_many"],
] as const;

type Given = Partial<Record<(typeof KEYS)[number], Item>>;

/** With the words of SQL, Rails and Django. */
const ON_DELETE: Readonly<Record<string, OnDelete>> = {
  ...{ restrict: "restrict", protect: "restrict", cascade: "cascade", destroy: "cascade" },
  ...{ clear: "clear", set_null: "clear", nullify: "clear" },
};

const STAMPS = { created_at: "created", updated_at: "updated" } as const;

const ID_SUFFIX = /([ _-][iI][dD]|(?<=\p{Ll})I[dD])$/u;

/** On one line, since it goes into string literals of every language. */
export function oneLine({ text = "" }: Item): string {
  return text.replace(/[\s\p{Cc}\p{Cs}]+/gu, " ").trim();
}

/** `entities` has the names as they were written. Null if the field has no type. */
export function readField(
  [name, item]: readonly [string, Item],
  entities: readonly string[],
  complainAt: Complain,
): WrittenField | null {
  const { line } = item;
  const complain = (message: string): void => complainAt(line, message);
  const given: Given = item.entries ? settingsOf(item, KEYS, complainAt) : { type: item };
  const kind = kindOf(name, given, entities);
  if (typeof kind === "string") {
    complain(kind);
    return null;
  }
  const { type, target } = kind;
  const isList = type === "references";
  const listed = given.choices?.list ?? (isList ? undefined : given.type?.list);
  const choices = [...new Set(listed?.map(oneLine))];
  if (type === "enum" && (choices.length === 0 || choices.includes("")))
    complain("list its choices, such as [open, closed], with none empty");
  if (listed && type !== "enum") complain("only an enum has choices");
  for (const key of ["to", "on_delete"] as const)
    if (given[key] && type !== "reference") complain(`only a reference has \`${key}\``);
  for (const key of ["via", "many_to_many"] as const)
    if (given[key] && !isList) complain(`only a list of records has \`${key}\``);

  const flag = (key: "required" | "unique" | "readonly" | "many_to_many", usual = false) => {
    const value = given[key] ? flagIn(given[key].text) : usual;
    if (value === null) complain(`${key} must be true or false`);
    return value ?? false;
  };
  const required = flag("required", !isList && !given.type?.text?.endsWith("?"));
  const unique = flag("unique");
  if (isList && (required || unique)) complain("a list cannot be required or unique");
  const stem = stemOf(name, kind, given.label && oneLine(given.label));
  const limits = { type, choices, ...limitsOf(type, given, complain) };
  const usual = defaultOf(limits, given.default && oneLine(given.default), complain);
  const isBlank = ([key, { text }]: readonly [string, Item]): boolean =>
    key.toLowerCase() === "default" && text === "";
  if (required && isTextual(type) && item.entries?.some(isBlank))
    complain("default is empty. For a field that may be left empty, put `?` after its type");
  const isStamp = type === "datetime" && required && !given.default && flag("readonly", true);
  const stamp = (isStamp && own(STAMPS, stem.snake)) || null;
  const readonly = stamp !== null || flag("readonly");
  if (readonly && required && !stamp && !given.default)
    complain("a read-only field needs a `default`, or a `?` after its type");
  if (readonly && required && unique)
    complain("a read-only unique field needs a `?` after its type");
  return {
    ...namesOf(type === "reference" ? `${stem.snake}_id` : stem.snake, stem.label),
    ...{ line, stem, target, required, unique, readonly, stamp, ...limits, ...usual },
    onDelete: type === "reference" ? onDeleteOf(given, required, complain) : null,
    via: given.via?.text ?? null,
    manyToMany: given.many_to_many ? flag("many_to_many") : null,
  };
}

function kindOf(name: string, given: Given, entities: readonly string[]): Typed | string {
  const written = given.type?.text?.replace(/\?$/, "").trimEnd() ?? "";
  const bracketed = /^(?:(.+)\[\]|\[([^,]+)\])$/.exec(written);
  const [only, second] = given.type?.list ?? [];
  const item = bracketed?.[1] ?? bracketed?.[2] ?? (second ? undefined : only?.text);
  const slip = spellingSlip(name, given.type);
  if (slip) return slip;
  const list = item && listOf({ name, item, isSure: bracketed !== null }, entities);
  const implied = given.choices?.list || given.type?.list ? "enum" : given.to ? "reference" : "";
  const kind = list || typeOf(written || implied, given.to?.text, entities);
  return typeof kind === "string" ? kind : (pluralSlip(name, kind) ?? kind);
}

/** `book` and `book_id` are the same reference, and `tags` and `tag_ids` the same list. */
function stemOf(name: string, { type }: Typed, label: string | undefined): Names {
  const single = name.replace(/s$/, "");
  const stem =
    type === "references" && ID_SUFFIX.test(single)
      ? pluralOf(namesOf(single.replace(ID_SUFFIX, "")))
      : namesOf(type === "reference" ? name.replace(ID_SUFFIX, "") : name);
  return { ...stem, label: label ?? stem.label };
}

function onDeleteOf(given: Given, required: boolean, complain: (it: string) => void): OnDelete {
  const written = given.on_delete ? oneLine(given.on_delete) : "restrict";
  const onDelete = own(ON_DELETE, namesOf(written).snake);
  if (!onDelete) complain("on_delete must be restrict, cascade or clear");
  if (onDelete === "clear" && required)
    complain("a required reference cannot be cleared, so make it optional with `?`");
  return onDelete ?? "restrict";
}
