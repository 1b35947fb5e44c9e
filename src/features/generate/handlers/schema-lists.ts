import pluralize from "pluralize";
import { flat } from "./field-type.ts";
import { type Names, namesOf } from "./names.ts";
import type { Field, WrittenField } from "./schema-field.ts";
import type { Complain } from "./yaml-tree.ts";

/** The records of another entity that refer to this one. It adds no column, and only names them. */
export interface List extends Names {
  readonly target: string;
  /** The `snake` name of their field that holds the reference. */
  readonly via: string;
}

interface Written extends Names {
  readonly plural: Names;
  readonly fields: readonly WrittenField[];
}

interface Side {
  readonly entity: Written;
  readonly field: WrittenField;
}

const isList = ({ type }: Field): boolean => type === "references";

/** The name that a field has in the end, which for the list `tags` is `tag_ids`. */
function finalNames(field: Field): Names {
  const single = field.stem.snake.replace(/[^_]+$/, (last) => pluralize.singular(last));
  return isList(field) ? namesOf(`${single}_ids`, field.label) : field;
}

/**
 * Decides what each `[Entity]` is: the other end of a reference or of another list, or a
 * many-to-many relation of its own. Where that would be a guess, it asks.
 */
export function matchLists(
  entity: Written,
  all: readonly Written[],
  complain: Complain,
): { fields: Field[]; lists: List[] } {
  const fields: Field[] = [];
  const lists: List[] = [];
  for (const field of entity.fields) {
    const target = all.find(({ snake }) => snake === field.target);
    const other = isList(field) && target ? otherEnd({ entity, field }, target) : null;
    const { via: _via, manyToMany: _manyToMany, ...plain } = field;
    if (typeof other === "string")
      complain(field.line, `${entity.pascal}.${field.stem.snake}: ${other}`);
    if (other === null || typeof other === "string") {
      const { label, pascal, camel, snake, kebab } = finalNames(field);
      fields.push({ ...plain, label, pascal, camel, snake, kebab });
    } else if (target) {
      const via = finalNames(other).snake;
      const twin = lists.find((it) => it.target === target.snake && it.via === via);
      if (twin) {
        const message = `${entity.pascal}.${twin.snake} already lists the records of ${target.pascal}.${other.stem.snake}. Give one of them another \`via\``;
        complain(field.line, `${entity.pascal}.${field.stem.snake}: ${message}`);
      }
      lists.push({ ...field.stem, target: target.snake, via });
    }
  }
  return { fields, lists };
}

/** `lines` is named after OrderLine, and `order` after Order. */
const isNamedAfter = ({ stem }: Field, { snake, plural }: Written): boolean =>
  [snake, plural.snake].some((name) => `_${name}`.endsWith(`_${stem.snake}`));

const isVia = (list: WrittenField, other: Field): boolean =>
  [other.stem, finalNames(other)].some(({ snake }) => flat(snake) === flat(list.via ?? ""));

const pointingAt = (entity: Written, from: Written, except: Field): WrittenField[] =>
  from.fields.filter((it) => it.target === entity.snake && it !== except);

/** The target's field that this list mirrors, null if it holds the ids itself, or what is wrong. */
function otherEnd({ entity, field }: Side, target: Written): WrittenField | string | null {
  const back = pointingAt(entity, target, field).filter((it) => !it.via || isVia(it, field));
  if (field.via !== null) {
    const named = back.find((it) => it.via === null && isVia(field, it));
    return named ?? `${target.pascal} has no field "${field.via}" that holds ${entity.pascal}`;
  }
  if (field.manyToMany || back.some((it) => it.via !== null)) return null;
  const shared = `If many can share one, write \`{ type: [${target.pascal}], many_to_many: true }\``;
  const [only, second] = back;
  if (!only) {
    const isPart = field.manyToMany === false || target.snake.startsWith(`${entity.snake}_`);
    return isPart
      ? `Add \`${entity.snake}: ${entity.pascal}\` to ${target.pascal}, if each belongs to one. ${shared}`
      : null;
  }
  const [mine, theirs] = [isNamedAfter(field, target), isNamedAfter(only, entity)];
  const isAlone = pointingAt(target, entity, only).filter(isList).length === 1;
  if (!second && !isList(only)) {
    if (mine || (theirs && isAlone) || field.stem.snake === "children") return only;
  } else if (!second && isAlone && (mine || theirs)) {
    // The side that holds the ids is the one with a name of its own, or else the first.
    const holds = !only.manyToMany && (mine === theirs ? isFirst(field, only) : theirs);
    return holds ? null : only;
  }
  const names = back.map(({ stem }) => `${target.pascal}.${stem.snake}`).join(" or ");
  const ways = back.map(({ stem }) => `\`{ type: [${target.pascal}], via: ${stem.snake} }\``);
  return `if this is the other end of ${names}, say so, as in ${ways.join(" or ")}. ${shared}`;
}

const isFirst = (a: Field, b: Field): boolean =>
  a.line === b.line ? a.snake < b.snake : a.line < b.line;
