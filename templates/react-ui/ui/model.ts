import type { ComponentType } from "react";

/** Money and decimals are strings, such as "19.90", so that they stay exact. */
export type Value = string | number | boolean | readonly number[] | null;

export type Values = Readonly<Record<string, Value>>;

export type Row = Values & { readonly id: number };

export type FieldType =
  | ("string" | "text" | "email" | "url")
  | ("integer" | "number" | "decimal" | "money")
  | ("boolean" | "date" | "datetime" | "enum")
  | ("reference" | "references");

export interface Field {
  /** Its name in the API's JSON. */
  readonly key: string;
  readonly label: string;
  readonly type: FieldType;
  readonly required?: boolean;
  /** It is shown, and never sent. */
  readonly readonly?: boolean;
  /** What a new form starts with. For a date or a time, this may be "now". */
  readonly default?: Value;
  /** The decimal places of money or a decimal. */
  readonly scale?: number;
  readonly choices?: readonly string[];
  /** The path of the resource that it points at. */
  readonly target?: string;
}

/** A button on a record's page, which posts to /api/PATH/ID/NAME. */
export interface Action {
  readonly name: string;
  readonly label: string;
  /** Whether this record has the button. The API must still refuse what is not allowed. */
  readonly when?: (row: Row) => boolean;
  /** A question to ask first. */
  readonly confirm?: string;
  /** Fields to ask for, which become the request's body. */
  readonly fields?: readonly Field[];
}

/** A table on a record's page, of the records at `path` whose field `key` points at it. */
export interface Related {
  readonly label: string;
  readonly path: string;
  readonly key: string;
  /** They are deleted with it, which the page warns of. */
  readonly cascades?: boolean;
}

export interface Resource {
  readonly path: string;
  readonly label: string;
  readonly pluralLabel: string;
  /** The field that stands for a record. Without one, its label and id do. */
  readonly titleKey?: string;
  /** Fields that follow it wherever a record is named, as a last name follows a first. */
  readonly moreTitleKeys?: readonly string[];
  readonly fields: readonly Field[];
  /** The keys of the fields that its tables show. The default is the first few short ones. */
  readonly columns?: readonly string[];
  readonly related?: readonly Related[];
  readonly actions?: readonly Action[];
  /** Anything else for a record's page, which goes under its fields. */
  readonly Panel?: ComponentType<{ row: Row }>;
}
