import { known } from "../machine/state.ts";
import { FIELD_TYPES, type FieldType, isExact, isTextual } from "./field-type.ts";
import { boundsOf } from "./field-values.ts";
import type { Names } from "./names.ts";
import type { Naming } from "./project-type.ts";
import { inOrder, type Relation, relationsOf } from "./relations.ts";
import { fixedSample, type Sample, sampleOf } from "./samples.ts";
import type { Entity, Schema } from "./schema.ts";
import type { Field } from "./schema-field.ts";

// What templates are given. Users' own templates depend on it, so it only ever gains fields.

type Flags = Readonly<Record<FieldType, boolean>>;

/** `identifier` is its name in code, with `_` after a reserved word. */
type Identified = Names & { readonly identifier: string };

type EntityNames = Names & {
  readonly plural: Identified;
  /** `pascal`, with `_` after a reserved word. */
  readonly className: string;
};

interface FieldContext extends Omit<Field, "target">, Identified {
  /** Its name in JSON. */
  readonly key: string;
  /** A serialiser could not get `key` from `identifier` unaided. */
  readonly renamed: boolean;
  readonly is: Flags;
  readonly textual: boolean;
  /** It is a `decimal` or `money`. */
  readonly exact: boolean;
  /** `min` and `max` in words. */
  readonly bounds: string;
  readonly hasDefault: boolean;
  /** A request must give it, since it is required and nothing else supplies it. */
  readonly demanded: boolean;
  readonly target: EntityNames | null;
  readonly relation: (Relation & Record<"forward" | "backward", Identified>) | null;
  readonly sample: Sample;
}

interface EntityContext extends EntityNames {
  readonly fields: readonly FieldContext[];
  /** The fields that a request may set. */
  readonly inputs: readonly FieldContext[];
  /** The field that stands for a record. */
  readonly title: FieldContext | null;
  /** The last name, if the title is a first name. */
  readonly surname: FieldContext | null;
  readonly uses: Flags;
  /** The sets of two or more fields that no two records may share. */
  readonly uniques: readonly (readonly FieldContext[])[];
  /** The same sample cannot be stored twice. */
  readonly hasUnique: boolean;
  readonly hasRenamed: boolean;
  readonly referrers: readonly { entity: EntityNames; field: FieldContext; itself: boolean }[];
}

export interface TemplateContext {
  readonly project: Schema["project"];
  readonly entities: readonly EntityContext[];
  /** The entities, each after those that it refers to. */
  readonly ordered: readonly EntityContext[];
  /** The types that any entity has a field of. */
  readonly uses: Flags;
  /** By route: two valid bodies, and the routes of the records that they must refer to. */
  readonly samples: Readonly<Record<string, Record<"new" | "changed" | "references", object>>>;
}

const flags = (test: (type: FieldType) => boolean): Flags =>
  Object.fromEntries(FIELD_TYPES.map((type) => [type, test(type)])) as Flags;

const usedBy = (fields: readonly Pick<Field, "type">[]): Flags =>
  flags((type) => fields.some((field) => field.type === type));

export function contextOf(schema: Schema, naming: Naming): TemplateContext {
  const relations = relationsOf(schema.entities);
  const identified = (names: Names, { pascal }: Entity): Identified => {
    const word = names[naming.code];
    const isReserved = naming.reserved.some((it) => it.replace("{entity}", pascal) === word);
    return { ...names, identifier: isReserved ? `${word}_` : word };
  };
  const namesOf = (entity: Entity): EntityNames => {
    const { fields: _fields, lists: _lists, uniques: _uniques, ...names } = entity;
    const className = naming.reserved.includes(names.pascal) ? `${names.pascal}_` : names.pascal;
    return { ...names, className, plural: identified(names.plural, entity) };
  };
  const fieldOf = (field: Field, entity: Entity): FieldContext => {
    const target = schema.entities.find(({ snake }) => snake === field.target);
    const relation = relations.get(field);
    const { identifier } = identified(field, entity);
    const recased = naming.code !== naming.json && /^[A-Z]\d*[A-Z]/.test(field.pascal);
    const hasDefault = field.default !== null || field.defaultsToNow;
    return {
      ...field,
      key: field[naming.json],
      identifier,
      renamed: identifier !== field[naming.code] || recased,
      is: flags((type) => type === field.type),
      textual: isTextual(field.type),
      exact: isExact(field.type),
      bounds: boundsOf(field),
      hasDefault,
      demanded: field.required && !hasDefault && !field.readonly,
      target: target ? namesOf(target) : null,
      relation: relation
        ? {
            ...relation,
            forward: identified(relation.forward, entity),
            backward: identified(relation.backward, known(target ?? null)),
          }
        : null,
      sample: sampleOf(field, entity),
    };
  };

  const all = schema.entities.map((entity) => ({
    entity,
    fields: entity.fields.map((field) => fieldOf(field, entity)),
  }));
  const entities = all.map(({ entity, fields }): EntityContext => {
    const uniques = entity.uniques.map((set) =>
      set.flatMap((name) => fields.filter(({ snake }) => snake === name)),
    );
    const sets = [...uniques, ...fields.filter(({ unique }) => unique).map((it) => [it])];
    const title = fields.find(({ type }) => type === "string" || type === "email") ?? null;
    const surname = fields.find(({ pascal }) => /^(last|family|sur)name$/i.test(pascal));
    return {
      ...namesOf(entity),
      fields,
      inputs: fields.filter(({ readonly }) => !readonly),
      title,
      surname: (/^(first|given|fore)name$/i.test(title?.pascal ?? "") && surname) || null,
      uses: usedBy(fields),
      uniques,
      hasUnique: sets.some((set) => set.every((it) => !it.readonly && (it.required || !it.target))),
      hasRenamed: fields.some(({ renamed }) => renamed),
      referrers: all.flatMap((other) =>
        other.fields
          .filter(({ target }) => target?.snake === entity.snake)
          .map((field) => ({
            entity: namesOf(other.entity),
            field,
            itself: other.entity === entity,
          })),
      ),
    };
  });
  return {
    project: schema.project,
    entities,
    ordered: inOrder(schema.entities).flatMap(({ snake }) =>
      entities.filter((it) => it.snake === snake),
    ),
    uses: usedBy(entities.flatMap(({ fields }) => fields)),
    samples: Object.fromEntries(entities.map((it) => [it.plural.kebab, samplesOf(it.inputs)])),
  };
}

function samplesOf(fields: readonly FieldContext[]): TemplateContext["samples"][string] {
  const plain = fields.filter(({ target }) => !target);
  const body = (variant: 0 | 1): object =>
    Object.fromEntries(plain.map((it) => [it.key, fixedSample({ ...it, target: null }, variant)]));
  const references = fields
    .filter(({ target, required }) => target && required)
    .map(({ key, target }) => [key, known(target).plural.kebab]);
  return { new: body(0), changed: body(1), references: Object.fromEntries(references) };
}
