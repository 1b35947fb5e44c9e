import type { App } from "../../app/app.ts";
import type { LogEntry } from "../../app/run-log.ts";
import type { Summary } from "../../kernel/run.ts";
import { clip } from "../../kernel/text.ts";
import { spendOf } from "../../steps/usage.ts";
import { reasonLines } from "./reason.ts";
import { type Style, safe, width } from "./style.ts";
import { cost, duration, joined, label, mark, tokens } from "./words.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

/** One log entry as plain lines, each with its time. */
export function logLines(style: Style, { at, kind, step, text, remedies }: LogEntry): string[] {
  const time = style.dim(new Date(at).toTimeString().slice(0, 8));
  if (kind === "output") {
    return safe(text)
      .trimEnd()
      .split("\n")
      .map((line) => `${time}   ${label("")}${style.dim(`| ${line}`)}`);
  }
  const sign =
    { began: ">", note: style.yellow("!"), action: " " }[kind as string] ?? mark(style, kind);
  const words = kind === "began" ? joined(["started", text]) : text;
  const lead = `${time} ${sign} ${label(step ?? (kind === "note" ? "note" : ""))}`;
  return reasonLines(style, lead, { message: words, remedies });
}

/** Shows what a new run decided before any effect, which for a dry run is all of it. */
export async function showLogged(app: App, run: string, style: Style): Promise<void> {
  const live = style.live ? new LiveView(style) : null;
  for await (const entry of app.log.read(run, false)) {
    if (live) live.hear(entry);
    else process.stderr.write(`${logLines(style, entry).join("\n")}\n`);
  }
  live?.close();
}

/** Shows a run's progress on stderr until the returned function is called. `trackOf` draws how far it has come. */
export function showProgress(
  app: App,
  run: string,
  style: Style,
  trackOf: (summary: Summary) => string | undefined,
): () => void {
  const live = style.live ? new LiveView(style) : null;
  const stops = [
    app.log.subscribe((id, logged) => {
      const entries = id === run ? logged : logged.flatMap((entry) => ofOther(id, entry));
      if (live) {
        for (const entry of entries) live.hear(entry);
        return;
      }
      const lines = entries.flatMap((it) => (it.kind === "output" ? [] : logLines(style, it)));
      if (lines.length > 0) process.stderr.write(`${lines.join("\n")}\n`);
    }),
    app.engine.subscribe((notice) => {
      if (notice.run === run && notice.type === "events")
        live?.update(notice.summary, trackOf(notice.summary));
    }),
    () => live?.close(),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

/** Whatever else this process runs is a child of the run that is shown, or an entry of that queue. */
function ofOther(id: string, entry: LogEntry): LogEntry[] {
  if (entry.kind === "info") return [];
  if (entry.kind === "output") return [entry];
  return [{ ...entry, text: entry.text ? `${id}: ${entry.text}` : id }];
}

/** Finished steps scroll by, above a footer that is drawn again in place. */
class LiveView {
  readonly #style: Style;
  readonly #began = Date.now();
  readonly #ticker = setInterval(() => this.#draw([]), FRAME_MS).unref();
  #summary: Summary | null = null;
  #track: string | undefined;
  /** Those under way, oldest first. */
  #steps: { name: string; at: number }[] = [];
  #action = "";
  #footerLines = 0;

  constructor(style: Style) {
    this.#style = style;
  }

  update(summary: Summary, track: string | undefined): void {
    this.#summary = summary;
    this.#track = track;
  }

  hear({ at, kind, step, text, remedies }: LogEntry): void {
    const style = this.#style;
    if (kind === "began") {
      this.#steps.push({ name: step ?? "", at });
      this.#action = text;
    } else if (kind === "action" || kind === "output") {
      this.#action = safe(text.slice(-2000)).trimEnd().split("\n").at(-1) || this.#action;
    } else if (kind === "note") {
      this.#draw(
        reasonLines(style, `  ${style.yellow("!")} `, { message: text, remedies }, style.dim),
      );
    } else {
      const ended = this.#steps.find(({ name }) => name === step);
      const took = ended ? duration(at - ended.at) : "";
      if (ended) [this.#steps, this.#action] = [this.#steps.filter((it) => it !== ended), ""];
      const lead = `  ${mark(style, kind)} ${label(step ?? "")}${style.dim(took.padStart(6))}  `;
      // The reason for a stop is printed in full once the run is left.
      if (step !== "parked" && step !== "paused") this.#draw(style.hanging(lead, text));
    }
  }

  close(): void {
    clearInterval(this.#ticker);
    process.stderr.write(this.#erase());
  }

  /** Wrapping is off for the footer, so that it always takes the rows that are erased. */
  #draw(lines: readonly string[]): void {
    const footer = this.#footer();
    const above = lines.map((line) => `${line}\n`).join("");
    process.stderr.write(`${this.#erase()}${above}\x1b[?7l${footer.join("\n")}\x1b[?7h\n`);
    this.#footerLines = footer.length;
  }

  #erase(): string {
    return this.#footerLines > 0 ? `\r\x1b[${this.#footerLines}A\x1b[J` : "";
  }

  #footer(): string[] {
    const style = this.#style;
    const now = Date.now();
    const { reason } = this.#summary ?? {};
    const spend = spendOf(this.#summary ?? {});
    const spinner = style.cyan(SPINNER.charAt(Math.floor(now / FRAME_MS) % SPINNER.length));
    const latest = this.#steps.at(-1);
    const took = latest ? duration(now - latest.at) : "";
    const names = [...new Set(this.#steps.map(({ name }) => name))].slice(-3).join(", ");
    const lead = `  ${spinner} ${style.bold(label(names))}${took.padStart(6)}  `;
    const action = clip(
      safe(reason?.message ?? this.#action),
      Math.max(10, style.columns - width(lead) - 1),
    );
    const figures = joined([duration(now - this.#began), cost(spend), tokens(spend)]);
    return [
      lead + style.dim(action),
      "",
      ...(this.#track ? [`  ${this.#track}`] : []),
      `  ${style.dim(joined([figures, "Ctrl-C pauses"]))}`,
    ];
  }
}
