import { known } from "../machine/state.ts";
import type { Names } from "./names.ts";
import type { Naming } from "./project-type.ts";
import type { Entity, Schema } from "./schema.ts";
import { FIELD_TYPES, type Field, type FieldType, isTextual } from "./schema-field.ts";

// What templates are given. Users' own templates depend on it, so it only ever gains fields.

type Flags = Readonly<Record<FieldType, boolean>>;

type EntityNames = Names & { readonly plural: Names & { readonly identifier: string } };

interface FieldContext extends Omit<Field, "target"> {
  /** Its name in JSON. */
  readonly key: string;
  /** Its name in code, with `_` after a reserved word. */
  readonly identifier: string;
  /** A serialiser could not get `key` from `identifier` unaided. */
  readonly renamed: boolean;
  readonly is: Flags;
  readonly textual: boolean;
  /** `min` and `max` in words. */
  readonly bounds: string;
  readonly target: EntityNames | null;
}

interface EntityContext extends EntityNames {
  readonly fields: readonly FieldContext[];
  /** The field that stands for a record. */
  readonly title: FieldContext | null;
  readonly uses: Flags;
  readonly hasUnique: boolean;
  readonly hasRenamed: boolean;
  readonly referrers: readonly { entity: EntityNames; field: FieldContext; itself: boolean }[];
}

export interface TemplateContext {
  readonly project: Schema["project"];
  readonly entities: readonly EntityContext[];
  /** By route: two valid bodies, and the routes of the records that they must refer to. */
  readonly samples: Readonly<Record<string, Record<"new" | "changed" | "references", object>>>;
}

const flags = (test: (type: FieldType) => boolean): Flags =>
  Object.fromEntries(FIELD_TYPES.map((type) => [type, test(type)])) as Flags;

export function contextOf(schema: Schema, naming: Naming): TemplateContext {
  const identifier = (names: Names, { pascal }: Entity): string => {
    const word = names[naming.code];
    const isReserved = naming.reserved.some((it) => it.replace("{entity}", pascal) === word);
    return isReserved ? `${word}_` : word;
  };
  const namesOf = (entity: Entity): EntityNames => {
    const { fields: _fields, ...names } = entity;
    return { ...names, plural: { ...names.plural, identifier: identifier(names.plural, entity) } };
  };
  const fieldsOf = (entity: Entity): FieldContext[] =>
    entity.fields.map((field) => {
      const target = schema.entities.find(({ snake }) => snake === field.target);
      const name = identifier(field, entity);
      const recased = naming.code !== naming.json && /^[A-Z]\d*[A-Z]/.test(field.pascal);
      return {
        ...field,
        key: field[naming.json],
        identifier: name,
        renamed: name !== field[naming.code] || recased,
        is: flags((type) => type === field.type),
        textual: isTextual(field.type),
        bounds: boundsOf(field),
        target: target ? namesOf(target) : null,
      };
    });

  const all = schema.entities.map((it) => ({ entity: namesOf(it), fields: fieldsOf(it) }));
  const entities = all.map(({ entity, fields }) => ({
    ...entity,
    fields,
    title: fields.find(({ type }) => type === "string" || type === "email") ?? null,
    uses: flags((type) => fields.some((field) => field.type === type)),
    hasUnique: fields.some(({ unique, required, target }) => unique && (required || !target)),
    hasRenamed: fields.some(({ renamed }) => renamed),
    referrers: all.flatMap((other) =>
      other.fields
        .filter(({ target }) => target?.snake === entity.snake)
        .map((field) => ({ entity: other.entity, field, itself: other.entity === entity })),
    ),
  }));
  const samples = entities.map(({ plural, fields }) => [plural.kebab, samplesOf(fields)]);
  return { project: schema.project, entities, samples: Object.fromEntries(samples) };
}

function boundsOf({ type, min, max }: Field): string {
  const unit = isTextual(type) ? " characters" : "";
  if (min !== null && max !== null) return `from ${min} to ${max}${unit}`;
  if (min !== null) return `at least ${min}${unit}`;
  return max === null ? "" : `at most ${max}${unit}`;
}

function samplesOf(fields: readonly FieldContext[]): TemplateContext["samples"][string] {
  const body = (variant: 0 | 1): object =>
    Object.fromEntries(fields.flatMap((it) => (it.target ? [] : [[it.key, sample(it, variant)]])));
  const references = fields
    .filter(({ target, required }) => target && required)
    .map(({ key, target }) => [key, known(target).plural.kebab]);
  return { new: body(0), changed: body(1), references: Object.fromEntries(references) };
}

function sample(field: FieldContext, variant: 0 | 1): string | number | boolean {
  const { type, min, max, choices, kebab } = field;
  switch (type) {
    case "boolean":
      return variant === 0;
    case "enum":
      return choices[variant % choices.length] ?? "";
    case "date":
      return `2030-01-1${variant}`;
    case "datetime":
      return `2030-01-1${variant}T09:30:00Z`;
    case "integer":
    case "number": {
      const step = type === "number" ? 1.5 : 1;
      return Math.min(Math.max(step, min ?? step) + variant, max ?? Number.MAX_SAFE_INTEGER);
    }
    case "email": {
      const address = `${"ab"[variant]}@${(max ?? 0) < 13 ? "a.io" : "example.com"}`;
      return address.padStart(min ?? 0, "x");
    }
    default:
      return `${["first", "other"][variant]}-${kebab}`
        .padEnd(min ?? 0, "x")
        .slice(0, max ?? undefined);
  }
}
