import type { Names } from "./names.ts";
import type { Field } from "./schema-field.ts";
import type { List } from "./schema-lists.ts";
import type { Complain } from "./yaml-tree.ts";

interface Entity extends Names {
  readonly line: number;
  readonly fields: readonly Field[];
  readonly lists: readonly List[];
}

/** A reference that is written as its column, and a one-to-one relation that is written at both ends. */
export function refuseFalseReferences(entities: readonly Entity[], complain: Complain): void {
  for (const entity of entities)
    for (const field of entity.fields) {
      const other = entities.find((it) => it !== entity && field.snake === `${it.snake}_id`);
      const fault = other && referenceFault(field, entity, other);
      if (fault) complain(field.line, `${entity.pascal}.${field.stem.snake}: ${fault}`);
    }
}

function referenceFault(field: Field, entity: Entity, other: Entity): string | null {
  if (field.type === "integer")
    return `for a reference, write \`${other.snake}: ${other.pascal}\`. For a plain number, name it \`${other.snake}_number\``;
  const back = other.fields.find(
    ({ snake, target }) => snake === `${entity.snake}_id` && target === entity.snake,
  );
  const isListed = (from: Entity, to: Entity, { snake }: Field): boolean =>
    from.lists.some(({ target, via }) => target === to.snake && via === snake);
  if (!back || field.target !== other.snake) return null;
  if (isListed(entity, other, back) || isListed(other, entity, field)) return null;
  // The end to keep is the required one, or else the later.
  const isFirst =
    entity.line === other.line ? entity.snake > other.snake : entity.line < other.line;
  return (field.required === back.required ? isFirst : back.required)
    ? `this and ${other.pascal}.${entity.snake} would be two references that could disagree. For one-to-one, remove this, and give ${other.pascal} \`${entity.snake}: { type: ${entity.pascal}${back.required ? "" : "?"}, unique: true }\`. If they are two, rename one`
    : null;
}
