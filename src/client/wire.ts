import type { z } from "zod";

type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

/** The JSON that a schema describes. */
export type Wire<Schema extends z.ZodType> = Frozen<z.output<Schema>>;
