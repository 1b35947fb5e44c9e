import type { App } from "../../app/app.ts";
import type { Around, RunKind, Section } from "../../app/kind.ts";
import type { RunBrief, RunView } from "../../app/run-view.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Attention } from "../../steps/summary.ts";
import type { Style } from "./style.ts";

/** A kind of run, with how the terminal shows it. */
export interface ShownKind extends RunKind<App> {
  /** For `ls`: how far it has come, and the step to name beside the reason if it has stopped. */
  progress?(run: RunBrief): { readonly at: string; readonly stoppedAt?: string | null | undefined };
  terminal?(): Promise<TerminalView>;
}

/** Something that a person can do about a run, as a command that works from any folder. */
export interface Choice {
  readonly label: string;
  readonly command: string;
}

/** Whatever is left out, or gives null, is shown as for any run. */
export interface TerminalView {
  /** For the head of `show`: a line that draws its progress, and a few words each of facts. */
  heading?(
    style: Style,
    run: RunBrief,
  ): { track?: string; facts: readonly (string | false | null | undefined)[] };
  /** The names of the files that `show` points to. */
  readonly files?: readonly string[];
  /** Its verdict lists the runs under it, so `show` need not. */
  readonly listsChildren?: true;
  /** All that is said of where it stands. `usual` holds the parts that any run would have. */
  verdict?(style: Style, run: RunView, usual: Usual): string[] | null;
  /** Its actions as commands. Only those in `run.actions` may be given. */
  choices?(run: RunView): Choice[] | null;
  /** What the morning's page says of it. */
  report?(
    run: RunView,
    place: { section: Section } & Pick<Around, "isLive">,
  ): Partial<ReportWords> | null;
}

export interface Usual {
  /** Its status, or `word` in its place, with its reason or else `evidence`. */
  lead(how?: { word?: string | undefined; evidence?: string | undefined }): string[];
  /** Its open questions and the commands that answer them. Empty if it has none. */
  readonly questions: readonly string[];
  /** Where the work of one that failed or was cancelled is. */
  readonly work: readonly string[];
  readonly choices: readonly string[];
  /** What to put before a git command, so that it runs in the run's repository. */
  readonly cd: string;
}

export interface ReportWords {
  readonly reason: Reason | null;
  /** What to read before choosing, a line each: findings, questions or assumptions. */
  readonly details: readonly string[];
  readonly choices: readonly Choice[];
  /** For work that has shipped. All of its details are then shown. */
  readonly attention?: Attention;
}

export async function terminalOf(
  { kinds }: { readonly kinds: readonly ShownKind[] },
  { kind }: { readonly kind: string },
): Promise<TerminalView> {
  return (await kinds.find(({ name }) => name === kind)?.terminal?.()) ?? {};
}
