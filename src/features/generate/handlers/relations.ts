import { type Names, namesOf } from "./names.ts";
import type { Entity } from "./schema.ts";
import type { Field } from "./schema-field.ts";

/** The names that code needs for the two ends of a reference or of a many-to-many relation. */
export interface Relation {
  /** What it points at, such as `order` beside `order_id`. */
  readonly forward: Names;
  /** What points at the target, such as an order's `lines`. */
  readonly backward: Names;
  /** A many-to-many relation's table. */
  readonly table: string;
  /** It points at its own entity. */
  readonly itself: boolean;
  /** Its target's table is made after its own, because references go in a circle. */
  readonly late: boolean;
}

/** Each entity after those that it refers to. A circle is broken at an optional reference. */
export function inOrder(entities: readonly Entity[]): Entity[] {
  const rest = [...entities];
  const isReady = (entity: Entity, counts: (field: Field) => boolean): boolean =>
    !entity.fields.some(
      (field) =>
        counts(field) && rest.some((other) => other !== entity && other.snake === field.target),
    );
  return entities.flatMap(() => {
    const free = rest.findIndex((it) => isReady(it, ({ type }) => type === "reference"));
    const at = free >= 0 ? free : rest.findIndex((it) => isReady(it, ({ required }) => required));
    return rest.splice(at, 1);
  });
}

export function relationsOf(entities: readonly Entity[]): Map<Field, Relation> {
  const order = inOrder(entities);
  const taken = new Set(
    entities.flatMap(({ snake, plural, fields }) => [
      `.${plural.snake}`,
      ...["id", ...fields.map((it) => it.snake)].map((name) => `${snake}.${name}`),
    ]),
  );
  const claim = (owner: string, names: Names): Names => {
    const key = `${owner}.${names.snake}`;
    if (taken.has(key)) return claim(owner, namesOf(`related_${names.snake}`, names.label));
    taken.add(key);
    return names;
  };
  const ends = entities.flatMap((entity) =>
    entity.fields.flatMap((field) => {
      const target = entities.find(({ snake }) => snake === field.target);
      return target ? { entity, field, target, forward: claim(entity.snake, field.stem) } : [];
    }),
  );
  return new Map(
    ends.map(({ entity, field, target, forward }) => {
      const { snake, plural, fields } = entity;
      const itself = entity === target;
      const declared = target.lists.find((it) => it.target === snake && it.via === field.snake);
      const isOnly = !itself && fields.filter((it) => it.target === target.snake).length === 1;
      const label = `${plural.label} (${field.label.toLowerCase()})`;
      const implied = isOnly ? plural : namesOf(`${plural.snake}_by_${field.stem.snake}`, label);
      const isList = field.type === "references";
      const relation = {
        forward,
        backward: claim(target.snake, declared ?? implied),
        table: isList ? claim("", namesOf(`${snake}_${field.stem.snake}`)).snake : "",
        itself,
        late: !isList && order.indexOf(target) > order.indexOf(entity),
      };
      return [field, relation];
    }),
  );
}
