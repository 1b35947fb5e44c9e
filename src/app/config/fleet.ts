import { RE2JS } from "re2js";
import { z } from "zod";
import { BUILT_IN_RULES } from "../../adapters/tmux/never-approve.ts";
import { address, command, duration, word, yesOrNo } from "./values.ts";

const interval = duration.refine((ms) => ms >= 100, "must be 100ms or more");

const pattern = word.refine((text) => {
  try {
    return !RE2JS.compile(text).matcher("").find();
  } catch {
    return false;
  }
}, "must be a regular expression that needs some text to match, such as drop table");

/** Whoever knows a topic on the public server can read it. */
const topic = word.refine(
  (text) =>
    address.safeParse(text).success
      ? new URL(text).hostname !== "ntfy.sh" || new URL(text).pathname.length > 20
      : /^[\w-]{20,64}$/.test(text),
  "must be a topic that is hard to guess, of 20 to 64 letters and digits, or a topic's address",
);

/** The operator spans repositories, so it reads these from the user's config alone. */
export const fleetSettings = {
  operator: z.strictObject({
    tick: interval,
    fast_tick: interval,
    stuck_after: interval,
    session: word.optional(),
    never_approve: z.array(pattern, "must be a list, such as [drop table]").optional(),
    may_approve: z.array(z.enum(BUILT_IN_RULES), "must be a list, such as [push]").optional(),
  }),
  notify: z
    .strictObject({
      ntfy: topic.optional(),
      discord: address.optional(),
      slack: address.optional(),
      desktop: yesOrNo.optional(),
      rk: yesOrNo.optional(),
      command: command.optional(),
    })
    .optional(),
  slack: z.strictObject({ api_url: address.optional() }).optional(),
};

export const FLEET_DEFAULTS = { operator: { tick: "3m", fast_tick: "90s", stuck_after: "15m" } };
