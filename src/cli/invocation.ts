import type { Place } from "../app/app.ts";
import type { Reason } from "../kernel/errors.ts";
import { toJson } from "./render/json.ts";
import type { ShownKind } from "./render/kind.ts";
import { reasonLines } from "./render/reason.ts";
import { Style } from "./render/style.ts";

export const EXIT = {
  succeeded: 0,
  failed: 1,
  cancelled: 1,
  usage: 2,
  waiting: 3,
  running: 3,
} as const;

/** One use of the command line: where it was given, and how to answer. */
export class Invocation implements Place {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly kinds: readonly ShownKind[];
  readonly json: boolean;
  /** For stdout, which carries the result. */
  readonly style: Style;
  /** For stderr, which carries progress and errors. */
  readonly progressStyle: Style;

  constructor({ cwd, env }: Place, kinds: readonly ShownKind[], json: boolean) {
    this.kinds = kinds;
    this.cwd = cwd;
    this.env = env;
    this.json = json;
    this.style = new Style(process.stdout, env);
    this.progressStyle = new Style(process.stderr, env);
  }

  /** A person is there to answer a prompt. */
  get interactive(): boolean {
    return !this.json && [process.stdin, process.stdout, process.stderr].every((it) => it.isTTY);
  }

  /** Prints the command's one result, as JSON or for a person. */
  print(document: unknown, render: (style: Style) => readonly string[]): void {
    const text = this.json ? toJson(document, 2) : render(this.style).join("\n");
    process.stdout.write(`${text}\n`);
  }

  tell(lines: readonly string[]): void {
    process.stderr.write(`${lines.join("\n")}\n`);
  }

  fail(error: Reason): void {
    const style = this.progressStyle;
    if (this.json) this.print({ error }, () => []);
    else this.tell(reasonLines(style, `${style.red("error:")} `, error));
  }
}
