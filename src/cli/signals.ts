/** Resolves when the process is asked to stop. The same signal again ends it at once. */
export function untilSignalled(): Promise<void> {
  return new Promise((resolve) => {
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => resolve());
  });
}
