/**
 * The arguments of each operation that a remedy can name. Each layer's and each kind's `reasons.ts`
 * adds its own. One that has the name of an operation of the API takes that operation's arguments.
 * Null stands for a value that the person gives, and as an `id` for the run that has the reason.
 */
export interface Operations {
  get_run: OfRun;
}

export interface OfRun {
  readonly id: string | null;
}

export type NoArguments = Record<string, never>;

export type OperationName = keyof Operations;

/** Something that a person can do about a reason. Each interface words it in its own way. */
export type Remedy = {
  [Name in OperationName]: {
    /** A few words that say what it does, in the imperative and with no full stop. */
    readonly label: string;
    readonly operation: Name;
    readonly arguments: Readonly<Operations[Name]>;
  };
}[OperationName];

export function remedy<Name extends OperationName>(
  label: string,
  operation: Name,
  given: Operations[Name],
): Remedy {
  return { label, operation, arguments: given } as Remedy;
}

export const showRun = (id: string): Remedy => remedy("See where it stands", "get_run", { id });

/** Names the run in each remedy that was made without knowing it. */
export function forRun<T extends { readonly remedies?: readonly Remedy[] | undefined }>(
  reason: T,
  id: string,
): T {
  const remedies = reason.remedies?.map((it) =>
    "id" in it.arguments && it.arguments.id === null
      ? { ...it, arguments: { ...it.arguments, id } }
      : it,
  );
  return remedies ? { ...reason, remedies } : reason;
}
