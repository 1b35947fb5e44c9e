import { memo, type ReactNode, useLayoutEffect, useRef } from "react";
import type { Run } from "../../../client/index.ts";
import { Download } from "../../parts/download.tsx";
import { Empty, Problem } from "../../parts/page.tsx";
import { clock, uncoloured } from "../../words.ts";
import type { RunLog } from "./use-run-log.ts";

const NEAR_END_PX = 40;
const MAX_LINE_CHARS = 20_000;

const SIGNS: Readonly<Record<string, string>> = {
  began: "▸",
  succeeded: "✓",
  failed: "✗",
  note: "!",
};

const Line = memo(function Line({ entry }: { entry: RunLog["entries"][number] }): ReactNode {
  const { at, kind, step, text } = entry;
  const words = uncoloured(text.slice(0, MAX_LINE_CHARS)).trimEnd();
  return (
    <li className={`line-${kind}`}>
      <time dateTime={at}>{clock(at)}</time>
      <span className="sign">{SIGNS[kind]}</span>
      <span>
        {step && <b>{step} </b>}
        {kind === "began" ? ["started", words].filter(Boolean).join(": ") : words}
        {text.length > MAX_LINE_CHARS && " … (the download has the rest)"}
      </span>
    </li>
  );
});

export function LogTab({ run, log }: { run: Run; log: RunLog }): ReactNode {
  const { entries, first, earlier, problem, loadEarlier } = log;
  const box = useRef<HTMLElement>(null);
  const view = useRef({ fromEnd: 0, first }).current;
  // It follows the end while the reader is there, and keeps their place when lines are put above.
  // biome-ignore lint/correctness/useExhaustiveDependencies: the entries change the box's height
  useLayoutEffect(() => {
    const it = box.current;
    if (it && (view.fromEnd < NEAR_END_PX || first < view.first))
      it.scrollTop = it.scrollHeight - it.clientHeight - (first < view.first ? view.fromEnd : 0);
    view.first = first;
  }, [entries, first, view]);

  if (entries.length === 0 && !problem) return <Empty title="The log is empty." />;
  return (
    <div className="stack">
      <Problem reason={problem} />
      <section
        ref={box}
        className="card log"
        aria-label="Log"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so must take the focus
        tabIndex={0}
        onScroll={({ currentTarget: it }) => {
          view.fromEnd = it.scrollHeight - it.clientHeight - it.scrollTop;
        }}
      >
        {earlier && (
          <button type="button" className="button more" onClick={loadEarlier}>
            Show earlier
          </button>
        )}
        <ol>
          {entries.map((entry, index) => (
            <Line key={String(first + index)} entry={entry} />
          ))}
        </ol>
      </section>
      <div className="buttons end">
        <Download run={run.id} name="log" saveAs={`${run.id}.jsonl`}>
          Download the whole log
        </Download>
      </div>
    </div>
  );
}
