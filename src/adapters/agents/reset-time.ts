const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

/** A time of day that passed this recently is a reset that is late, and not tomorrow's. */
const JUST_PASSED_MS = 30 * MINUTE_MS;

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const UNITS_MS: Readonly<Record<string, number>> = {
  ms: 1,
  s: 1000,
  m: MINUTE_MS,
  h: 3_600_000,
  d: DAY_MS,
};

const LEAD = "(?:resets?|try again|retry|available again)";
const RELATIVE = new RegExp(`${LEAD} (?:in|after) ((?:[\\d.]+ ?[a-z]+[ ,]*(?:and )?)+)`, "i");
const ABSOLUTE = new RegExp(
  `${LEAD} (?:at |on )?(?<weekday>(?:${WEEKDAYS.join("|")})[a-z]*,? )?` +
    `(?:(?<month>${MONTHS.join("|")})[a-z]*\\.? (?<day>\\d{1,2})(?:st|nd|rd|th)?,? ?(?<year>\\d{4})?,? ?)?(?:at )?` +
    "(?:(?<hour>\\d{1,2})(?::(?<minute>\\d\\d))?\\s?(?<half>[ap]m)?)?\\s*(?:\\((?<zone>[\\w/+-]+)\\)|(?<utc>UTC))?",
  "i",
);

/** When a provider's notice says that its limit lifts. Null if it names no time that is still to come. */
export function resetTime(notice: string, now: number): number | null {
  const text = notice.slice(0, 2000);
  const epoch = /(?:\||"?resets_?at"?: ?)(\d{10})\b/i.exec(text)?.[1];
  const iso = /\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?(\.\d+)?(Z|[+-]\d\d:\d\d)/.exec(text)?.[0];
  const time = epoch
    ? Number(epoch) * 1000
    : iso
      ? Date.parse(iso)
      : (relative(text, now) ?? absolute(text, now));
  return time !== null && time > now ? time : null;
}

function relative(text: string, now: number): number | null {
  const parts = [
    ...(RELATIVE.exec(text)?.[1] ?? "").toLowerCase().matchAll(/([\d.]+) ?(ms|[smhd])/g),
  ];
  const ms = parts.reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * (UNITS_MS[unit ?? ""] ?? 0),
    0,
  );
  return parts.length > 0 ? now + Math.ceil(ms) : null;
}

function absolute(text: string, now: number): number | null {
  const { weekday, month, day, year, hour, minute, half, zone, utc } =
    ABSOLUTE.exec(text)?.groups ?? {};
  if (!month && !half && !minute) return null;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour ?? 0);
  const timeOfDay = (hours * 60 + Number(minute ?? 0)) * MINUTE_MS;
  const clock = wallClock(utc ? "UTC" : zone);
  if (!clock || timeOfDay >= DAY_MS) return null;

  const today = new Date(clock(now));
  const [thisYear, thisMonth, thisDay] = [
    today.getUTCFullYear(),
    today.getUTCMonth(),
    today.getUTCDate(),
  ];
  const dates = month
    ? (year ? [Number(year)] : [thisYear, thisYear + 1]).map((it) =>
        Date.UTC(it, MONTHS.indexOf(month.toLowerCase()), Number(day)),
      )
    : Array.from({ length: 9 }, (_, ahead) =>
        Date.UTC(thisYear, thisMonth, thisDay + ahead - 1),
      ).filter(
        (date) =>
          !weekday ||
          new Date(date).getUTCDay() === WEEKDAYS.indexOf(weekday.slice(0, 3).toLowerCase()),
      );
  // The offset is taken twice, because it may change between the guess and the moment itself.
  const instant = (wall: number): number =>
    [0, 0].reduce((guess) => guess + wall - clock(guess), wall);
  const grace = month ? 30 * DAY_MS : JUST_PASSED_MS;
  return dates.map((date) => instant(date + timeOfDay)).find((time) => time > now - grace) ?? null;
}

/** What a clock in that zone shows at an instant, as if it were UTC. Null for an unknown zone. */
function wallClock(timeZone: string | undefined): ((instant: number) => number) | null {
  try {
    const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
    return (instant) => {
      const [, sign = "+", hours = 0, minutes = 0] =
        /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
      return instant + Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
    };
  } catch {
    return null;
  }
}
