export type FieldType =
  | "string"
  | "text"
  | "email"
  | "integer"
  | "number"
  | "boolean"
  | "date"
  | "datetime"
  | "enum"
  | "reference";

export interface Field {
  readonly key: string;
  readonly label: string;
  readonly type: FieldType;
  readonly required: boolean;
  /** Bounds on a number's value, or on a text's length. */
  readonly min?: number;
  readonly max?: number;
  readonly choices?: readonly string[];
  /** The path of the resource that a reference points at. */
  readonly target?: string;
}

export interface Resource {
  readonly path: string;
  readonly label: string;
  readonly pluralLabel: string;
  /** The field that stands for a record wherever another refers to it. */
  readonly titleKey?: string;
  readonly fields: readonly Field[];
}

export type Value = string | number | boolean | null;

export type Values = Readonly<Record<string, Value>>;

export type Row = Values & { readonly id: number };

/** The titles of the records that can be referred to, by resource path and then by id. */
export type Titles = ReadonlyMap<string, ReadonlyMap<number, string>>;
