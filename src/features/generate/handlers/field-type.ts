import { distance } from "fastest-levenshtein";
import pluralize from "pluralize";
import { own } from "../../../kernel/record.ts";
import { namesOf } from "./names.ts";

const PLAIN_TYPES = [
  ...["string", "text", "email", "url", "integer", "number", "decimal", "money"],
  ...["boolean", "date", "datetime"],
] as const;

/** `references` is the side of a many-to-many relation that holds the ids. */
export const FIELD_TYPES = [...PLAIN_TYPES, "enum", "reference", "references"] as const;

export type FieldType = (typeof FIELD_TYPES)[number];

export interface Typed {
  readonly type: FieldType;
  /** The `snake` name of the entity that it points at. */
  readonly target: string | null;
}

const ALIASES: Readonly<Record<string, FieldType>> = {
  ...{ str: "string", int: "integer", long: "integer", bool: "boolean", timestamp: "datetime" },
  ...{ float: "number", double: "number", numeric: "decimal", ref: "reference" },
  references: "reference",
};

/** Schemas could name an entity with these words before they were types. */
const YIELDING = ["url", "money", "numeric", "references"];

export const isTextual = (type: FieldType): boolean =>
  ["string", "text", "email", "url"].includes(type);

export const isExact = (type: FieldType): boolean => type === "decimal" || type === "money";

/** A name without its case, accents and separators. */
export const flat = (name: string): string => namesOf(name).pascal.toLowerCase();

/** The name that `written` is likely to be a slip for. */
export function nearest(written: string, names: readonly string[]): string | undefined {
  const word = flat(pluralize.singular(written));
  return names.find((it) => distance(flat(it), word) <= (word.length > 2 ? 2 : 0));
}

const builtInType = (word: string): FieldType | undefined =>
  own(ALIASES, word) ?? FIELD_TYPES.find((it) => it === word);

/** Gives what is wrong as a string. An entity called `Date` or `Text` wins where it is spelt so. */
export function typeOf(
  written: string,
  to: string | undefined,
  entities: readonly string[],
): Typed | string {
  const word = written.toLowerCase();
  const find = (name: string): string | undefined => entities.find((it) => flat(it) === flat(name));
  const isEntity = YIELDING.includes(word)
    ? find(word) !== undefined
    : written !== word && entities.includes(written);
  const builtIn = isEntity ? undefined : builtInType(word);
  if (builtIn && builtIn !== "reference") return { type: builtIn, target: null };
  const wanted = builtIn ? (to ?? "") : written;
  const entity = find(wanted);
  if (entity) return { type: "reference", target: namesOf(entity).snake };
  const spelling = spellingOf(written, entities);
  if (spelling) return `write \`${spelling}\``;
  const cause = wanted === "" ? "it has no type" : `"${wanted}" is neither a type nor an entity`;
  return `${cause}. The types are ${PLAIN_TYPES.join(", ")}, and the entities are ${entities.join(", ")}`;
}

/** How a type from SQL, Rails or a programming language is written here. */
function spellingOf(written: string, entities: readonly string[]): string | undefined {
  const part = (pattern: RegExp): string | undefined => pattern.exec(written)?.[1];
  const entityIn = (pattern: RegExp): string | undefined => {
    const word = flat(pluralize.singular(part(pattern) ?? ""));
    return entities.find((it) => flat(pluralize.singular(it)) === word);
  };
  const scale = part(/^(?:decimal|numeric) *\( *\d+ *, *(\d+) *\)$/i);
  if (scale) return `{ type: decimal, scale: ${scale} }`;
  const length = part(/^(?:varchar|char|string) *\( *(\d+) *\)$/i);
  if (length) return `{ type: string, max: ${length} }`;
  const many = entityIn(/^(?:list|array|set|(?:has[ _])?many)\b(?: of\b)?\W*(\w+)\W*$/i);
  if (many) return `[${many}]`;
  const choices = part(/^enum *[([](.+)[)\]]$/i) ?? part(/^([^|]+\|.+)$/);
  if (choices)
    return `[${choices
      .trim()
      .split(/ *[,|] */)
      .join(", ")}]`;
  return entityIn(/^(?:belongs[ _]to|references|ref|fk)\b\W*(\w+)\W*$/i);
}

/**
 * What the field `name: [item]` is: a list of records, a slip for one, or null if it is a single
 * choice. `isSure` says that it was written in a way that no choice is, such as `Tag[]`.
 */
export function listOf(
  { name, item, isSure }: { name: string; item: string; isSure: boolean },
  entities: readonly string[],
): Typed | string | null {
  const isMany = isSure || pluralize.isPlural(name);
  const entity = entities.find((it) => it === item || (isMany && flat(it) === flat(item)));
  if (entity) return { type: "references", target: namesOf(entity).snake };
  const choice = `For a single choice, write \`{ choices: [${item}] }\``;
  if (builtInType(isMany ? item.toLowerCase() : item))
    return `a list holds records of an entity, so make one with a field of type ${item}, and list that. ${choice}`;
  const meant = isMany && nearest(item, entities);
  if (meant)
    return `there is no entity ${item}. For a list of ${meant}, write \`[${meant}]\`. ${choice}`;
  const isNamedAfter = isMany && flat(pluralize.singular(name)) === flat(item);
  return isSure || isNamedAfter || (isMany && /^\p{Lu}/u.test(item))
    ? `there is no entity ${item}. Add it, to have a list of them. ${choice}`
    : null;
}
