import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import type { MiddlewareHandler } from "hono";
import type { App } from "../app/app.ts";
import { InputError } from "../kernel/errors.ts";

const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

const MIN_TOKEN_CHARS = 32;

/** It is kept, so that a browser stays signed in over a restart. Deleting the file makes a new one. */
export function serverToken(app: App): Promise<string> {
  const file = app.home.serverToken;
  return app.exclusively("server-token", async () => {
    const kept = (await readFile(file, "utf8").catch(() => "")).trim();
    if (kept.length >= MIN_TOKEN_CHARS && /^[\w-]+$/.test(kept)) return kept;
    const token = randomBytes(MIN_TOKEN_CHARS).toString("base64url");
    await writeFile(file, `${token}\n`, { mode: 0o600 });
    return token;
  });
}

export function isSame(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

/** Another site can point its own name at this machine, and have a browser call it by that name. */
export const requireLoopback: MiddlewareHandler = ({ req }, next) => {
  if (LOOPBACK.test(req.header("host") ?? new URL(req.url).host)) return next();
  throw new InputError(
    "foreign_host",
    "Drover answers only as 127.0.0.1 or localhost. Use one of those.",
  );
};

export const requireOwnOrigin: MiddlewareHandler = ({ req }, next) => {
  const origin = req.header("origin");
  if (origin === undefined || origin === `http://${req.header("host") ?? new URL(req.url).host}`)
    return next();
  throw new InputError("foreign_origin", "Only Drover's own page may call it from a browser.");
};

export function requireToken(token: string): MiddlewareHandler {
  return ({ req }, next) => {
    const [, given = ""] = /^Bearer +(\S+)$/i.exec(req.header("authorization") ?? "") ?? [];
    if (isSame(given, token)) return next();
    const message =
      "That needs the token that the server printed when it started, as `Authorization: Bearer TOKEN`. In a browser, open the link that it printed.";
    throw new InputError("unauthorized", message);
  };
}
