import { RESOURCES } from "../resources";
import type { Field, Resource, Row } from "./model";

export function resourceAt(path: string | undefined): Resource {
  const resource = RESOURCES.find((it) => it.path === path);
  if (!resource) throw new Error(`There is no resource "${path}" in src/resources.`);
  return resource;
}

export function titleOf({ titleKey, moreTitleKeys = [], label }: Resource, row: Row): string {
  const parts = titleKey ? [titleKey, ...moreTitleKeys].map((key) => row[key]) : [];
  return parts.filter(Boolean).join(" ") || `${label} #${row.id}`;
}

/** The page of the record that this one is a part of, as a line is of its order. */
export function ownerOf({ path, fields }: Resource, row: Row): string | undefined {
  const owns = ({ key, target }: Field) =>
    resourceAt(target).related?.some((it) => it.cascades && it.path === path && it.key === key);
  const field = fields.find((it) => it.target && row[it.key] && owns(it));
  return field && `/${field.target}/${row[field.key]}`;
}

const isShort = ({ type, readonly }: Field) => !["text", "url"].includes(type) && !(readonly && type === "datetime");

/** Those after the first, which is the record's title. */
export function columnsOf({ fields, columns, titleKey }: Resource): Field[] {
  const others = fields.filter(({ key }) => key !== titleKey);
  return columns?.flatMap((key) => others.filter((it) => it.key === key)) ?? others.filter(isShort).slice(0, 5);
}
