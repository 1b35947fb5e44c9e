import { Cron } from "croner";
import { errorMessage, InputError } from "../../kernel/errors.ts";

/** The first time after `after` that the line names, or null if there is none. */
export function nextTime(line: string, timezone: string, after: number): number | null {
  return new Cron(line, { timezone, mode: "5-part" }).nextRun(new Date(after))?.getTime() ?? null;
}

/** Throws for a line that cannot be read, or that never comes. */
export function firstTime(line: string, timeZone: string, now: number): number {
  const refusal = (why: string): InputError =>
    new InputError(
      "invalid_cron",
      `The cron line "${line}" ${why}. Give the minute, hour, day, month and weekday, such as "0 3 * * mon" for Mondays at 03:00, or @daily.`,
    );
  // The library would take text with a colon for a single date.
  if (line.includes(":")) throw refusal("has a colon");
  if (!line.startsWith("@") && line.split(/\s+/).length !== 5)
    throw refusal("does not have five fields");
  let time: number | null;
  try {
    time = nextTime(line, timeZone, now);
  } catch (error) {
    const [cause] = errorMessage(error)
      .replace(/^\w+: /, "")
      .split(/\.(?: |$)/);
    throw refusal(`cannot be used (${cause})`);
  }
  if (time === null) throw refusal("names a day that never comes");
  return time;
}

/** The zone by its proper name. With none, this machine's. */
export function timeZoneOf(name: string | undefined): string {
  try {
    // A machine whose zone has no name gives none, whatever the type says.
    const zone = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
    return new Intl.DateTimeFormat("en", { timeZone: zone ?? "" }).resolvedOptions().timeZone;
  } catch {
    const what =
      name === undefined ? "This machine's time zone has no name" : `There is no time zone ${name}`;
    throw new InputError("invalid_time_zone", `${what}. Give one such as Europe/Berlin or UTC.`);
  }
}
