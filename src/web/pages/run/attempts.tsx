import type { ReactNode } from "react";
import type { Run } from "../../../client/index.ts";
import { Badge } from "../../parts/badge.tsx";
import { Empty, Facts } from "../../parts/page.tsx";
import { Bullets, Prose } from "../../parts/text.tsx";

type Attempts = NonNullable<NonNullable<Run["change"]>["attempts"]>;
type Attempt = Attempts["all"][number];

export function AttemptsTab({ attempts }: { attempts: Attempts }): ReactNode {
  const { count, choice, all } = attempts;
  if (all.length === 0) return <Empty title={`Its ${count} attempts have not begun.`} />;
  return (
    <div className="stack">
      {choice && (
        <p>
          <Prose text={choice.why} />
        </p>
      )}
      <ol className="cards">
        {all.map((it) => (
          <AttemptCard key={it.number} attempt={it} isChosen={it.number === choice?.winner} />
        ))}
      </ol>
    </div>
  );
}

function AttemptCard({ attempt, isChosen }: { attempt: Attempt; isChosen: boolean }): ReactNode {
  const { number, provider, model, outcome, summary, strength, against, ref, base } = attempt;
  return (
    <li className="card padded stack">
      <div className="card-head">
        <h3>
          Attempt {number}
          {isChosen && ", chosen"}
        </h3>
        <Badge word={outcome} />
      </div>
      <Facts
        rows={{
          Author: [provider, model].filter(Boolean).join(", "),
          Result: summary && <Prose text={summary} />,
          "Its tests": strength && <Badge word={strength} />,
          "Others' tests": against.length > 0 && <Bullets items={against.map(fared)} />,
          "To see it": ref && <code>{`git diff ${base.slice(0, 12)} ${ref}`}</code>,
        }}
      />
    </li>
  );
}

function fared({ attempt, passed, failed, unfit, failures }: Attempt["against"][number]): string {
  const named = failures.length > 0 ? ` (${failures.join(", ")})` : "";
  const rest = unfit > 0 ? `, and ${unfit} did not fit its code` : "";
  return `Of attempt ${attempt}'s, ${passed} passed and ${failed} failed${named}${rest}.`;
}
