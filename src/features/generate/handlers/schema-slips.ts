import { flat, type Typed } from "./field-type.ts";
import { namesOf, pluralOf } from "./names.ts";
import type { Item } from "./yaml-tree.ts";

// What people write out of habit from Rails, Prisma or SQL. Each could be read, but as something else.

const LISTS = ["has_many", "many_to_many", "has_and_belongs_to_many", "one_to_many"];
const MODIFIERS = ["unique", "required", "optional", "nullable"];

/** For a name that is a kind of relation, and for `[string, unique]`. */
export function spellingSlip(name: string, type: Item | undefined): string | null {
  const { snake } = namesOf(name);
  const [first, ...rest] = type?.list?.map(({ text = "" }) => text) ?? [];
  if (LISTS.includes(snake)) return "give each list a field of its own, as in `lines: [OrderLine]`";
  if (snake === "has_one")
    return "give the other entity a unique reference, as in `user: { type: User, unique: true }`";
  if (snake === "belongs_to" && first)
    return "give each reference a field of its own, as in `order: Order`";
  const isTyped = /^(string|text|email|int|integer|date|datetime)$/i.test(first ?? "");
  return isTyped && rest.length > 0 && rest.every((it) => MODIFIERS.includes(it))
    ? `that is a list of choices. Write \`${first}\`, \`${first}?\` or \`{ type: ${first}, unique: true }\``
    : null;
}

/** For `tags: Tag`, which would hold one tag. */
export function pluralSlip(name: string, { type, target }: Typed): string | null {
  if (type !== "reference" || !target || flat(name) === flat(target)) return null;
  const names = namesOf(target);
  return flat(name) === flat(pluralOf(names).snake)
    ? `for a list, write \`[${names.pascal}]\`. For one record, name the field \`${target}\``
    : null;
}
