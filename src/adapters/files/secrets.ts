import { parseEnv } from "node:util";

/** Credentials that say what they are by their shape. */
const SHAPES: Readonly<Record<string, RegExp>> = {
  "a private key":
    /-----BEGIN (?:[A-Z]+ ){0,2}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,\\-]{0,8000}?-----END [A-Z ]+-----)?/,
  "an AWS access key": /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  "a GitHub token": /\b(?:gh[pousr]_[A-Za-z\d]{30,255}|github_pat_\w{40,255})/,
  "a GitLab token": /\bglpat-[\w-]{20,255}/,
  "an Anthropic key": /\bsk-ant-[\w-]{20,255}/,
  "an OpenAI key": /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{20,255}|[A-Za-z\d]{32,255})/,
  "an OpenRouter key": /\bsk-or-v1-[a-f\d]{64}/,
  "a Hugging Face token": /\bhf_[A-Za-z]{34}\b/,
  "a Google API key": /\bAIza[\w-]{35}/,
  "a Google client secret": /\bGOCSPX-[\w-]{28}/,
  "an Azure storage key": /\bAccountKey=[A-Za-z\d+/]{86}==/,
  "a SendGrid key": /\bSG\.[\w-]{22}\.[\w-]{43}/,
  "a Slack token": /\b(?:xox[abeprs]|xapp)-[A-Za-z\d-]{10,255}/,
  "a Slack webhook": /hooks\.slack\.com\/services\/[\w/]{20,255}/,
  "a Stripe key": /\b[rs]k_live_[A-Za-z\d]{16,255}/,
  "an npm token": /\bnpm_[A-Za-z\d]{36}/,
  "a PyPI token": /\bpypi-AgE[\w-]{40,255}/,
  "a Linear key": /\blin_api_[A-Za-z\d]{30,255}/,
};

const ANY_SHAPE = new RegExp(
  Object.values(SHAPES)
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** What stands for a value in code or in a manual: `${…}`, `#{…}`, `{…}`, `$(…)`, `<…>`, `%(…)s`, `%NAME%` or `$NAME`. */
const PLACEHOLDER =
  /(?:[$#]?\{[^@]*\}|[$\\]\([^@]*\)|<[^@]*>|%\(\w+\)s|%[A-Z_]+%|\$[A-Z_]+|\$[a-z_]+)/;

const PASSWORD_IN_URL = new RegExp(
  String.raw`(?<=://[^\s/:@"']{0,80}:)(?=[^\s/@"']{6,200}@)(?!${PLACEHOLDER.source}@)[^@]+`,
  "g",
);

const SECRET_NAME =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|API_?KEY|MYSQL_PWD|(^|_)(PASS|PAT|KEY|KEY_BASE|CREDENTIALS?|WEBHOOK_URL))$/i;

const REDACTED = "[redacted]";

/** These keys open nothing. */
const PLAIN_KEY = /(^|_)(SORT|CACHE|PARTITION|PRIMARY|PROJECT|ROUTING|PUBLIC|PUBLISHABLE)_KEY$/i;

/** A secret's name, with its type if it has one, and then a value with or without quotes. */
const ASSIGNED =
  /(?:secret|passw(?:or)?d|(?:api|access|private)[_-]?key|token|authorization)(?<suffix>[\w-]{0,80})["']?(?:[ \t]*:[ \t]*&?\w{1,20})?[ \t]*(?::=|=>|[:=])[ \t]*(?:["'`](?:Bearer )?(?<quoted>[\w+/=-]{20,200})["'`]|(?<bare>[\w+/=-]{20,200})(?=[ \t]*(?:#|$)))/gim;

/** A name that ends so holds something about a secret, and not the secret. */
const ABOUT_SECRET = /(name|id|ur[il]|path|file|type|address|hash|izer|endpoint|header)s?$/i;

const MADE_UP = /example|dummy|fake|placeholder|(?<!la|at|con)test/i;

const MAX_KEY_CHARS = 8000;

/** A longer line is generated or minified. */
const MAX_ASSIGNING_CHARS = 500;

export interface Credential {
  /** Such as "a GitHub token". */
  readonly kind: string;
  readonly value: string;
}

type Placed = Credential & { readonly index: number };

/** Such as `your-key-here` or `bert-base-v2`, which a person wrote and no service issued. */
function isWords(value: string): boolean {
  const parts = value.split(/[_/.-]/);
  return parts.every((it) => /^([A-Z]?[a-z]{0,15}|[A-Z]{1,15})\d{0,4}$/.test(it));
}

/** One that calls itself an example, or that is only words, is none. */
function shapedIn(text: string): Placed[] {
  return Object.entries(SHAPES).flatMap(([kind, shape]) =>
    [...text.matchAll(new RegExp(shape, "g"))].flatMap(({ 0: match, index }) => {
      if (/EXAMPLE|[xX]{8}/.test(match) || isWords(match)) return [];
      if (!match.startsWith("-----")) return { kind, value: match, index };
      // Every private key begins alike, as does code that reads one. The rest can be laid out in any way.
      const body =
        text.slice(index, index + 400).match(/[A-Za-z\d+/]{40,}/g) ??
        match.match(/[A-Za-z\d+/]{16,}/g);
      if (!body) return [];
      return { kind, value: [/^-+[^-]+/.exec(match)?.[0], ...body.slice(0, 3)].join("\n"), index };
    }),
  );
}

/** The body of the private key that begins there. Each part starts at a letter or a digit, so a patch keeps its `+`. */
function keyLinesAt(text: string, index: number): string[] {
  const [key = "", end] = text.slice(index, index + MAX_KEY_CHARS).split("-----END");
  const parts = key.match(/[A-Za-z\d][A-Za-z\d+/]{15,}=*/g) ?? [];
  // With no end in sight, a shorter word may be the code that follows it.
  return parts.filter((it) => end !== undefined || it.length >= 40);
}

function assignedIn(text: string): Placed[] {
  const named = [...text.matchAll(ASSIGNED)].flatMap(({ groups = {}, index }) => {
    const { suffix = "", quoted, bare = "" } = groups;
    // Without quotes it may be an identifier, which seldom has digits in three places.
    const isValue = quoted !== undefined || /(\d+\D+){2}\d/.test(bare);
    return isValue && !ABOUT_SECRET.test(suffix) ? { value: quoted ?? bare, index } : [];
  });
  const inUrls = [...text.matchAll(PASSWORD_IN_URL)].flatMap(({ 0: value, index }) =>
    /^[\w%+=!*.~-]{12,}$/.test(value) ? { value, index } : [],
  );
  return [...named, ...inUrls].flatMap(({ value, index }) => {
    const before = text.slice(Math.max(0, index - MAX_ASSIGNING_CHARS), index).split("\n");
    const line = `${before.at(-1)}${text.slice(index, index + MAX_ASSIGNING_CHARS).split("\n")[0]}`;
    const isPlain = line.length < MAX_ASSIGNING_CHARS && !MADE_UP.test(line);
    const isMixed = /\d/.test(value) && /[a-z]/i.test(value);
    const isRandom = isMixed && !isWords(value) && !/^sha\d+-/.test(value);
    return isPlain && isRandom ? { kind: "a password or a key", value, index } : [];
  });
}

/** A short value, a plain word, a number or a path would be found where it is no secret. */
function secretsOf([name, value = ""]: readonly [string, string | undefined]): string[] {
  const inUrls = (value.match(PASSWORD_IN_URL) ?? []).filter((it) => !isWords(it));
  const named = SECRET_NAME.test(name) && !PLAIN_KEY.test(name) ? [value] : [];
  return [...named, ...inUrls].filter(
    (it) => it.length >= 8 && !/^([a-z]{1,15}|\d+|[~/].*|\$\{\w+\})$/i.test(it),
  );
}

/** The secrets that this process knows by value, and those that anybody would know by shape. */
export class Secrets {
  #values: string[] = [];

  constructor(env: NodeJS.ProcessEnv) {
    this.learn(env);
  }

  learn(variables: NodeJS.ProcessEnv): void {
    const values = Object.entries(variables).flatMap(secretsOf);
    // The longest goes first, or one that begins with another would be left half there.
    this.#values = [...new Set([...this.#values, ...values])].sort((a, b) => b.length - a.length);
  }

  /** A file such as `.env`. Some loaders also take `NAME: value`. */
  learnFile(text: string): void {
    const plain = text.replace(/\r\n?/g, "\n").replace(/^(\w+): /gm, "$1=");
    // Node takes a line that it cannot read for the start of the next name.
    for (const [name, value] of Object.entries(parseEnv(plain) as NodeJS.ProcessEnv))
      this.learn({ [name.split(/\s/).at(-1) ?? name]: value });
  }

  /** The credentials in a text, in order. In source, a random string under a secret's name is one. */
  find(text: string, isSource: boolean): Placed[] {
    const known: Placed[] = [];
    for (const value of this.#values) {
      for (let index = text.indexOf(value); index >= 0; index = text.indexOf(value, index + 1))
        known.push({ kind: "a secret from your environment", value, index });
    }
    const all = [...known, ...shapedIn(text), ...(isSource ? assignedIn(text) : [])];
    // Each value has the most exact of the kinds that fit it.
    const kinds = new Map(all.toReversed().map(({ value, kind }) => [value, kind]));
    return all.filter((it) => kinds.get(it.value) === it.kind).sort((a, b) => a.index - b.index);
  }

  /** For code that a person reviews. It takes out only what the secret gate looks for, and keeps every line where it is. */
  redactCode(text: string): string {
    const values = this.find(text, true).flatMap(({ value, index }) =>
      value.startsWith("-----") ? keyLinesAt(text, index) : value.split("\n"),
    );
    return [...new Set(values)]
      .filter(Boolean)
      .sort((a, b) => b.length - a.length)
      .reduce((rest, value) => rest.replaceAll(value, REDACTED), text);
  }

  redact(text: string): string {
    const known = this.#values.reduce((rest, value) => rest.replaceAll(value, REDACTED), text);
    const shaped = known.replace(ANY_SHAPE, REDACTED);
    return shaped.includes("://") ? shaped.replace(PASSWORD_IN_URL, REDACTED) : shaped;
  }
}
