import { some } from "../../../kernel/text.ts";
import { isExact } from "./field-type.ts";
import type { Entity, Schema } from "./schema.ts";
import type { Field } from "./schema-field.ts";

/**
 * The schema for templates that know only its first version, which would fail on a type that they
 * have never heard of. `lost` names what they will not honour.
 */
export function inFirstVersion(schema: Schema): { schema: Schema; lost: string | null } {
  const entities = schema.entities.map((entity) => ({
    ...entity,
    fields: entity.fields.filter(({ type }) => type !== "references").map(simplified),
    uniques: [],
  }));
  const lost = schema.entities.flatMap(lostIn);
  return { schema: { ...schema, entities }, lost: lost.length > 0 ? some(lost, 20) : null };
}

function simplified(field: Field): Field {
  const type = isExact(field.type) ? "number" : field.type === "url" ? "string" : field.type;
  return { ...field, type, scale: null, readonly: false };
}

function lostIn({ pascal, fields, uniques }: Entity): string[] {
  const ofFields = fields.flatMap((field) => {
    const what = [
      field.type === "references" && "many-to-many",
      simplified(field).type !== field.type && field.type,
      (field.default !== null || field.defaultsToNow) && "default",
      field.readonly && "readonly",
      field.onDelete !== null && field.onDelete !== "restrict" && "on_delete",
    ].filter(Boolean);
    return what.length > 0 ? `${pascal}.${field.stem.snake} (${what.join(", ")})` : [];
  });
  return uniques.length > 0 ? [...ofFields, `${pascal} (unique)`] : ofFields;
}
