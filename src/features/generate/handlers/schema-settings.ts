import { flat, nearest } from "./field-type.ts";
import { flagIn } from "./field-values.ts";
import { namesOf } from "./names.ts";
import type { Field } from "./schema-field.ts";
import type { Complain, Item } from "./yaml-tree.ts";

// `unique` and `timestamps`, which people write among an entity's fields.

type Member = readonly [string, Item];

const UNIQUE = ["unique", "uniques", "unique_together"];
const INDEXES = ["index", "indexes", "indices", "key", "primary_key", "pk"];

const bare = (name: string): string => flat(name.replace(/([ _-]id|(?<=[a-z])Id)$/, ""));

const wordsIn = ({ text, list }: Item): string[] => list?.flatMap(wordsIn) ?? (text ? [text] : []);

/** A field may have one of these names too, so what the value holds decides. */
export function splitSettings(
  members: readonly Member[],
  given: { readonly unique?: Item | undefined; readonly timestamps?: Item | undefined },
  complain: Complain,
): { members: Member[]; unique: Item[] } {
  const unique = given.unique ? [given.unique] : [];
  const fields = members.flatMap((member): Member[] => {
    const [name, item] = member;
    const { snake } = namesOf(name);
    const others = members.filter((it) => it !== member).map(([other]) => bare(other));
    const words = wordsIn(item);
    const isField = (word: string): boolean => others.includes(bare(word));
    if (snake === "timestamps" && flagIn(item.text) !== null) return stamps(item, complain);
    const isOfFields = item.list && words.length > 0 && words.every(isField);
    // `unique: [emial]` is a slip, where `unique: [yes, no]` is a field.
    const isSet = words.some((word) => isField(word) || (item.list && flagIn(word) === null));
    if (UNIQUE.includes(snake) && isSet) unique.push(item);
    else if (["required", "optional"].includes(snake) && isOfFields)
      complain(item.line, `${name}: a field is required unless its type ends in \`?\``);
    else if (INDEXES.includes(snake) && isOfFields) {
      const message = `every record has an id as its key, and references are indexed. If no two may share these, write \`unique: [${words.join(", ")}]\``;
      complain(item.line, `${name}: ${message}`);
    } else return [member];
    return [];
  });
  return { members: [...fields, ...stamps(given.timestamps, complain)], unique };
}

function stamps(item: Item | undefined, complain: Complain): Member[] {
  if (!item) return [];
  if (flagIn(item.text) === null) complain(item.line, "timestamps must be true or false");
  const names = flagIn(item.text) ? ["created_at", "updated_at"] : [];
  return names.map((name) => [name, { line: item.line, text: "datetime" }]);
}

/** Each set of fields that no two records may share, by their `snake` names. */
export function readUniques(
  entity: string,
  items: readonly Item[],
  fields: readonly Field[],
  complain: Complain,
): string[][] {
  const columns = fields.filter(({ type }) => type !== "references");
  const names = columns.map(({ stem }) => stem.snake);
  const groups = items.flatMap((item) => (item.list?.some(({ list }) => list) ? item.list : item));
  const sets = groups.map((group) => {
    const words = wordsIn(group);
    if (words.length === 0)
      complain(group.line, "unique must list fields, such as [order, product]");
    const found = words.flatMap((word) => {
      const field =
        columns.find(({ snake }) => flat(snake) === flat(word)) ??
        columns.find(({ stem }) => flat(stem.snake) === flat(word));
      if (field) return field.snake;
      const meant = nearest(word, names);
      const advice = meant ? `Write ${meant}` : `It has ${names.join(", ")}`;
      complain(group.line, `${entity} has no field "${word}" that could be unique. ${advice}`);
      return [];
    });
    return [...new Set(found)];
  });
  return [...new Map(sets.map((set) => [set.toSorted().join(), set])).values()];
}
