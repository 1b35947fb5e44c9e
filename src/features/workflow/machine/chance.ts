/** A number from 0 up to 1. It is a hash of the run and the moment, so that deciding stays pure. */
export function chance({ run, serial }: { readonly run: string; readonly serial: number }): number {
  const seed = `${run} ${serial}`;
  let hash = [...seed].reduce((sum, it) => Math.imul(sum ^ it.charCodeAt(0), 16777619), 2166136261);
  hash = Math.imul(hash ^ (hash >>> 15), 2246822507);
  return ((hash ^ (hash >>> 13)) >>> 0) / 2 ** 32;
}
