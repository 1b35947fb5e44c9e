import { plainYaml } from "../../../adapters/files/yaml.ts";
import { ascii, type Names, nameFault, namesOf, pluralOf } from "./names.ts";
import { type Field, oneLine, readField, type WrittenField } from "./schema-field.ts";
import { type List, matchLists } from "./schema-lists.ts";
import { refuseFalseReferences } from "./schema-references.ts";
import { readUniques, splitSettings } from "./schema-settings.ts";
import { type Complain, type Item, named, readTree, settingsOf } from "./yaml-tree.ts";

export interface Entity extends Names {
  readonly line: number;
  readonly plural: Names;
  readonly fields: readonly Field[];
  readonly lists: readonly List[];
  /** The sets of two or more fields that no two records may share, by their `snake` names. */
  readonly uniques: readonly (readonly string[])[];
}

export interface Schema {
  readonly project: Names & { readonly description: string };
  readonly entities: readonly Entity[];
}

const MAX_ENTITIES = 100;
const MAX_PROBLEMS = 30;

/** Reads an entity schema in YAML or JSON, or gives everything that is wrong with it, by line. */
export function readSchema(source: string, file: string): Schema | { problems: string[] } {
  const problems: [number, string][] = [];
  const complain: Complain = (line, message) => problems.push([line, message]);
  const tree = readTree(plainYaml(source), complain);
  const schema = tree && readTop(tree, complain);
  if (problems.length === 0) for (const it of schema?.entities ?? []) refuseUnusable(it, complain);
  if (schema && problems.length === 0) return schema;
  const first = problems.sort(([a], [b]) => a - b).slice(0, MAX_PROBLEMS);
  return { problems: first.map(([line, message]) => `${file}:${line}: ${message}.`) };
}

function readTop(tree: Item, complain: Complain): Schema {
  const top = settingsOf(tree, ["name", "description", "entities"], complain);
  const members = top.entities ? named(top.entities, complain) : [];
  if (members.length === 0 || members.length > MAX_ENTITIES) {
    const message = `it must have from 1 to ${MAX_ENTITIES} \`entities\`, as in \`entities: { Book: { title: string } }\``;
    complain(top.entities?.line ?? 1, message);
  }
  const usable = wellNamed(members.slice(0, MAX_ENTITIES), "the entity", complain);
  const names = members.map(([name]) => name);
  const drafts = usable.map((member) => readEntity(member, names, complain));
  const entities = drafts.map((draft) => ({ ...draft, ...matchLists(draft, drafts, complain) }));
  const written = usable.map(([name]) => name);
  refuseClashes(entities, written, (it) => [it.pascal, it.plural.pascal], "the entities", complain);
  refuseFalseReferences(entities, complain);
  refuseCycles(entities, complain);

  const label = (top.name && oneLine(top.name)) || "App";
  const words = ascii(label).match(/[a-z][a-z\d]*/g) ?? ["app"];
  const name = nameFault(label) ? words.join(" ").slice(0, 40) : label;
  const description = top.description?.text ?? "";
  return { project: { ...namesOf(name, label), description }, entities };
}

/** An entity as it is written, before its lists have been matched with the others. */
interface Draft extends Omit<Entity, "fields" | "lists"> {
  readonly fields: readonly WrittenField[];
}

const ENTITY_KEYS = ["fields", "label", "plural", "unique", "timestamps"] as const;

function readEntity(
  [name, item]: readonly [string, Item],
  entities: readonly string[],
  complain: Complain,
): Draft {
  // A form's `fields: [Field]` is a list of records.
  const isLong = item.entries?.some(
    ([key, it]) =>
      key === "fields" && it.text === undefined && !entities.includes(it.list?.[0]?.text ?? ""),
  );
  const long = isLong ? settingsOf(item, ENTITY_KEYS, complain) : { fields: item };
  const { members, unique } = splitSettings(named(long.fields ?? item, complain), long, complain);
  const read = wellNamed(members, `${name}'s field`, complain).flatMap((member) => {
    const about: Complain = (line, message) => complain(line, `${name}.${member[0]}: ${message}`);
    const field = readField(member, entities, about);
    if (field?.snake !== "id") return field ? [{ field, written: member[0] }] : [];
    if (field.type !== "integer")
      about(field.line, "every record gets a whole number as its id. Remove this, or rename it");
    return [];
  });
  const written = read.map((it) => it.written);
  const fields = read.map(({ field }) => field);
  refuseClashes(fields, written, (it) => [it.pascal], `${name}'s fields`, complain);
  const sets = readUniques(name, unique, fields, complain);
  const isUnique = ({ snake }: Field): boolean => sets.some((set) => set.join() === snake);

  const names = namesOf(name, long.label && oneLine(long.label));
  const given = long.plural && oneLine(long.plural);
  const plural = given && !nameFault(given) ? namesOf(given) : pluralOf(names);
  return {
    ...names,
    line: item.line,
    plural: { ...plural, label: given || plural.label },
    fields: fields.map((field) => ({ ...field, unique: field.unique || isUnique(field) })),
    uniques: sets.filter((set) => set.length > 1),
  };
}

/** These show only once lists are matched, and a field that was refused would set them off too. */
function refuseUnusable({ pascal, line, fields }: Entity, complain: Complain): void {
  if (fields.length === 0) complain(line, `${pascal} needs a field, such as \`title: string\``);
  const written = fields.map(({ stem }) => stem.snake);
  refuseClashes(fields, written, (it) => [it.pascal], `${pascal}'s fields`, complain);
}

function wellNamed(
  members: readonly (readonly [string, Item])[],
  what: string,
  complain: Complain,
): (readonly [string, Item])[] {
  return members.filter(([name, { line }]) => {
    const fault = nameFault(name);
    if (fault) complain(line, `${what} "${name}" ${fault}`);
    return !fault;
  });
}

/** Files, tables and routes are named after these, on systems that ignore case too. */
function refuseClashes<T extends { readonly line: number }>(
  items: readonly T[],
  written: readonly string[],
  spellings: (item: T) => readonly string[],
  what: string,
  complain: Complain,
): void {
  const taken = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    const keys = spellings(item).map((it) => it.toLowerCase());
    const earlier = keys.map((key) => taken.get(key)).find((it) => it !== undefined);
    if (earlier !== undefined) {
      const both = `"${written[earlier]}" and "${written[index]}"`;
      complain(item.line, `${what} ${both} would have the same name in code. Rename one`);
    }
    for (const key of keys) taken.set(key, index);
  }
}

function refuseCycles(entities: readonly Entity[], complain: Complain): void {
  const needs = (from: Entity, to: Entity): boolean =>
    from.fields.some(({ required, target }) => required && target === to.snake);
  let stuck = entities;
  for (let before = -1; before !== stuck.length; ) {
    const rest = stuck;
    before = rest.length;
    stuck = rest.filter(
      (it) => rest.some((to) => needs(it, to)) && rest.some((by) => needs(by, it)),
    );
  }
  const fields = stuck.flatMap((entity) =>
    entity.fields
      .filter(({ required, target }) => required && stuck.some(({ snake }) => snake === target))
      .map(({ snake, line }) => ({ line, name: `${entity.pascal}.${snake.replace(/_id$/, "")}` })),
  );
  if (!fields[0]) return;
  const message = `no first record could be created, because these required references go in a circle: ${fields.map(({ name }) => name).join(", ")}. Make one optional with \`?\``;
  complain(fields[0].line, message);
}
