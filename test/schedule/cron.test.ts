import { expect, test } from "vitest";
import { firstTime, nextTime, timeZoneOf } from "../../src/features/schedule/cron.ts";

function timesAfter(line, start, count) {
  let time = Date.parse(start);
  return Array.from({ length: count }, () => {
    time = nextTime(line, "Europe/London", time);
    return new Date(time).toISOString().slice(5, 16);
  });
}

test("a time that the clocks skip, or show twice, comes once that night", () => {
  expect(timesAfter("30 1 * * *", "2027-03-27T12:00Z", 2)).toEqual(["03-28T01:00", "03-29T00:30"]);
  expect(timesAfter("30 1 * * *", "2027-10-30T12:00Z", 2)).toEqual(["10-31T00:30", "11-01T01:30"]);
});

test.for([
  ["nightly", "does not have five fields"],
  ["* * * * * *", "does not have five fields"],
  ["61 * * * *", "(Invalid value for minute: 61)"],
  ["0 0 31 2 *", "never comes"],
  ["2030-01-01T00:00:00", "has a colon"],
  ["@reboot", "cannot be used"],
])("the line %s is refused", ([line, why]) => {
  expect(() => firstTime(line, "UTC", 0)).toThrow(why);
});

test("a zone is kept by its proper name, and an unknown one is refused", () => {
  expect(timeZoneOf("europe/berlin")).toBe("Europe/Berlin");
  expect(() => timeZoneOf("Mars/Olympus")).toThrow("There is no time zone Mars/Olympus");
});
