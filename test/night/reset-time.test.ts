import fc from "fast-check";
import { expect, test } from "vitest";
import { resetTime } from "../../src/adapters/agents/reset-time.ts";

// A Friday, at 06:00 in Mexico City.
const NOW = Date.parse("2027-03-12T12:00:00Z");
const local = (...parts) => new Date(...parts).toISOString();

test.for([
  ["You've hit your session limit · resets 3am (America/Mexico_City)", "2027-03-13T09:00:00Z"],
  ["5-hour limit reached ∙ resets 6:30pm (Asia/Kolkata)", "2027-03-12T13:00:00Z"],
  ["Your limit will reset at 12am (UTC).", "2027-03-13T00:00:00Z"],
  ["Weekly limit reached · resets Mar 14, 10am (America/New_York)", "2027-03-14T14:00:00Z"],
  ["resets Jan 2 at 9am (Europe/Berlin)", "2028-01-02T08:00:00Z"],
  ["resets Mon 12:00am (Europe/London)", "2027-03-15T00:00:00Z"],
  ["You've hit your usage limit… try again at Sep 18th, 2027 12:04 AM.", local(2027, 8, 18, 0, 4)],
  ["or try again in 4 days 2 hours 3 minutes.", "2027-03-16T14:03:00Z"],
  ["Rate limit reached. Please try again in 1m30.5s.", "2027-03-12T12:01:30.500Z"],
  ["Claude AI usage limit reached|1804860000", new Date(1804860000e3).toISOString()],
  ["You will regain access on 2027-04-01T00:00:00Z", "2027-04-01T00:00:00Z"],
])("reads when a limit lifts from %s", ([notice, expected]) => {
  expect(resetTime(notice, NOW)).toBe(Date.parse(expected));
});

test.for([
  "You've hit your usage limit. Try again later.",
  "resets 3am (Mars/Olympus_Mons)",
  "resets 99:99",
  "try again at Sep 18th, 2020 12:04 AM.",
  // It is five past, so the reset is late and is not tomorrow's.
  "resets 11:55am (UTC)",
])("finds no time to come in %s", (notice) => {
  expect(resetTime(notice, NOW)).toBeNull();
});

test("any text gives a time to come, or none", () => {
  const words = fc.constantFrom(
    "resets ",
    "try again ",
    "in ",
    "at ",
    "Feb ",
    "31",
    "st, ",
    "2027 ",
    "12",
    ":",
    "pm",
    " (UTC)",
    "1.2.3",
    "h",
    " ",
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(words, fc.string())), (parts) => {
      const time = resetTime(parts.join(""), NOW);
      return time === null || time > NOW;
    }),
    { seed: 4, numRuns: 2000 },
  );
});
