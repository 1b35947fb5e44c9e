/** Such as "Thu 31 Dec, 23:00 GMT", in this machine's time zone unless another is named. */
export function moment(time: number, timeZone?: string): string {
  return new Date(time).toLocaleString("en-GB", {
    ...{ weekday: "short", day: "numeric", month: "short" },
    ...{ hour: "2-digit", minute: "2-digit", timeZoneName: "short" },
    ...(Math.abs(time - Date.now()) > 180 * 24 * 3_600_000 && { year: "numeric" }),
    ...(timeZone && { timeZone }),
  });
}
