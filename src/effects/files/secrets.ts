/** Credentials that say what they are by their shape. */
const SHAPES: Readonly<Record<string, RegExp>> = {
  "a private key":
    /-----BEGIN (?:[A-Z]+ ){0,2}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,\\-]{0,8000}?-----END [A-Z ]+-----)?/,
  "an AWS access key": /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  "a GitHub token": /\b(?:gh[pousr]_[A-Za-z\d]{30,255}|github_pat_\w{40,255})/,
  "a GitLab token": /\bglpat-[\w-]{20,255}/,
  "an Anthropic key": /\bsk-ant-[\w-]{20,255}/,
  "an OpenAI key": /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{20,255}|[A-Za-z\d]{32,255})/,
  "a Google API key": /\bAIza[\w-]{35}/,
  "a Slack token": /\bxox[abeprs]-[A-Za-z\d-]{10,255}/,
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

const PASSWORD_IN_URL = /(?<=:\/\/[^\s/:@"']{0,80}:)[^\s/@"']{6,200}(?=@)/g;

const SECRET_NAME =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|API_?KEY|MYSQL_PWD|(^|_)(PASS|PAT|KEY|KEY_BASE|CREDENTIALS?|WEBHOOK_URL))$/i;

const REDACTED = "[redacted]";

/** What kind of credential a line holds, if any. One that calls itself an example is none. */
export function secretIn(line: string): string | null {
  const found = Object.entries(SHAPES).find(([, shape]) => {
    const [match] = shape.exec(line) ?? [];
    return match !== undefined && !/EXAMPLE|[xX]{8}/.test(match);
  });
  return found?.[0] ?? null;
}

/** A short value, a plain word, a number or a path would be found where it is no secret. */
function isSecret([name, value = ""]: readonly [string, string | undefined]): boolean {
  return SECRET_NAME.test(name) && value.length >= 8 && !/^([a-z]{1,15}|\d+|[~/].*)$/i.test(value);
}

/** The secrets that this process knows by value, and those that anybody would know by shape. */
export class Secrets {
  #values: string[] = [];

  constructor(env: NodeJS.ProcessEnv) {
    this.learn(env);
  }

  learn(variables: NodeJS.ProcessEnv): void {
    const values = Object.entries(variables)
      .filter(isSecret)
      .flatMap(([, value]) => value ?? []);
    // The longest goes first, or one that begins with another would be left half there.
    this.#values = [...new Set([...this.#values, ...values])].sort((a, b) => b.length - a.length);
  }

  /** Whether the text holds one of the values that are known. */
  appearIn(text: string): boolean {
    return this.#values.some((value) => text.includes(value));
  }

  redact(text: string): string {
    const known = this.#values.reduce((rest, value) => rest.replaceAll(value, REDACTED), text);
    const shaped = known.replace(ANY_SHAPE, REDACTED);
    return shaped.includes("://") ? shaped.replace(PASSWORD_IN_URL, REDACTED) : shaped;
  }
}
