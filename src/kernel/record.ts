/** A record's own entry. Its keys may be a user's, and `constructor` is a fine name for a step. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function without<T>(record: Readonly<Record<string, T>>, key: string): Record<string, T> {
  const { [key]: _dropped, ...rest } = record;
  return rest;
}

export function incremented(
  counts: Readonly<Record<string, number>>,
  key: string,
): Record<string, number> {
  return { ...counts, [key]: (own(counts, key) ?? 0) + 1 };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
