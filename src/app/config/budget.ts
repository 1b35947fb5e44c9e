import { z } from "zod";
import { InputError } from "../../kernel/errors.ts";
import type { Amounts, Budget, Raise } from "../../steps/limits.ts";
import { free, noMore } from "./free.ts";
import { duration, whole } from "./values.ts";

const SIZES: Readonly<Record<string, number>> = { k: 1e3, m: 1e6, b: 1e9 };

const dollars = z.preprocess(
  (value) =>
    typeof value === "string" && /^\$?\d+(\.\d+)?$/.test(value)
      ? Number(value.replace("$", ""))
      : value,
  z.number("must be dollars, such as 25 or 0.50").min(0, "must be 0 or more"),
);

const tokens = z.preprocess(
  (value) => {
    const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([kmb]?)$/i.exec(String(value)) ?? [];
    return amount ? Math.round(Number(amount) * (SIZES[unit.toLowerCase()] ?? 1)) : value;
  },
  z.int("must be a number of tokens, such as 500k or 20M").min(0, "must be 0 or more"),
);

const amounts = z.strictObject({
  usd: free(dollars, noMore),
  tokens: free(tokens, noMore),
  turns: free(whole(0), noMore),
  time: free(duration, noMore),
});

export const budgetSetting = z.strictObject({ run: amounts, day: amounts });

export const DEFAULT_BUDGET = {
  run: { usd: 50, tokens: "100M", turns: 200, time: "8h" },
  day: { usd: 250, tokens: "1B", turns: 2000, time: "72h" },
};

export function toBudget({ run, day }: z.output<typeof budgetSetting>): Budget {
  const convert = ({ time, ...rest }: typeof run): Amounts => ({ ...rest, timeMs: time });
  return { run: convert(run), day: convert(day) };
}

/** Reads `80`, or `usd=80,turns=300,day.time=90h`. A bare number is the run's dollars. */
export function parseRaise(text: string): Raise {
  const raise: Raise = {};
  for (const part of text.split(",").map((it) => it.trim())) {
    const [, scope = "run", name = "usd", value] =
      /^(?:(?:(run|day)\.)?(\w+)\s*=\s*)?(.*)$/s.exec(part) ?? [];
    const schema = Object.entries(amounts.shape).find(([key]) => key === name)?.[1];
    const parsed = schema?.safeParse(value);
    if (!parsed?.success) {
      const cause = parsed
        ? `${name} ${parsed.error.issues[0]?.message}`
        : `there is no budget for "${name}"`;
      const message = `The budget "${part}" cannot be used: ${cause}. Give usd, tokens, turns or time, as in \`usd=80,time=12h\`, with \`day.\` before one for today's.`;
      throw new InputError("invalid_budget", message);
    }
    const key = scope === "day" ? "day" : "run";
    raise[key] = { ...raise[key], [name === "time" ? "timeMs" : name]: parsed.data };
  }
  return raise;
}
