import { type ReactNode, useState } from "react";
import type { Run } from "../../../client/index.ts";
import { Badge } from "../../parts/badge.tsx";
import { Facts, Section } from "../../parts/page.tsx";
import { Bullets, Meta, Prose } from "../../parts/text.tsx";
import { href } from "../../route.ts";
import { lastPart } from "../../words.ts";
import { type Edit, PlanDialog, type Planned } from "./plan-dialog.tsx";

type Goal = NonNullable<Run["goal"]>;

/** A goal's changes. While the plan waits to be accepted, each can be edited. */
export function PlanTab({ run }: { run: Run }): ReactNode {
  const [edit, setEdit] = useState<Edit | null>(null);
  const { goal, question } = run;
  if (!goal) return null;
  const offer = question?.reason.code === "confirm_plan" ? question.key : null;
  const open = (what: Omit<Edit, "offer" | "changes">) => (): void => {
    if (offer) setEdit({ ...what, offer, changes: goal.changes });
  };
  return (
    <>
      {goal.proofs.length > 0 && <Together goal={goal} />}
      {goal.note && (
        <Section title="What the agent says of its plan">
          <div className="card padded">
            <Prose text={goal.note} />
          </div>
        </Section>
      )}
      <Section title="In the order that they run and merge">
        <ul className="card rows">
          {goal.changes.map((change) => (
            <li key={change.key} className="padded stack">
              <div className="card-head">
                <Head change={change} />
                {change.state && <Badge word={change.state === "new" ? "queued" : change.state} />}
                {offer && (
                  <div className="buttons">
                    <button type="button" className="button" onClick={open({ change })}>
                      Edit
                    </button>
                    <button
                      type="button"
                      className="button"
                      onClick={open({ change, removes: true })}
                    >
                      Remove
                    </button>
                  </div>
                )}
              </div>
              {bodyOf(change) && <Prose text={bodyOf(change)} />}
            </li>
          ))}
        </ul>
        {offer && (
          <button type="button" className="button more" onClick={open({})}>
            Add a change
          </button>
        )}
      </Section>
      {edit && <PlanDialog run={run.id} edit={edit} onClose={() => setEdit(null)} />}
    </>
  );
}

const bodyOf = ({ request = "", title }: Planned): string =>
  request === title || request.startsWith(`${title}\n`)
    ? request.slice(title.length).trim()
    : request;

function Head({ change: { id, key, title, repo, after } }: { change: Planned }): ReactNode {
  return (
    <div className="what">
      {id ? (
        <a href={href("runs", id)} data-item>
          {title}
        </a>
      ) : (
        <strong>{title}</strong>
      )}
      <Meta>
        <span className="mono">{key}</span>
        <span title={repo}>{lastPart(repo)}</span>
        {after.length > 0 && `after ${after.join(", ")}`}
      </Meta>
    </div>
  );
}

function Together({ goal: { proofs, missing, remarks, outdated } }: { goal: Goal }): ReactNode {
  const checks = proofs.map(({ repo, verdict, commit, findings }) => (
    <div key={repo} className="stack">
      <Meta>
        <Badge word={verdict} />
        {lastPart(repo)}
        <code>{commit.slice(0, 7)}</code>
      </Meta>
      {verdict === "failed" && <Prose text={findings[0]?.message ?? ""} />}
    </div>
  ));
  return (
    <div className="card padded stack">
      {outdated && (
        <p className="notice warn">Some of its changes have changed since this check.</p>
      )}
      <Facts
        rows={{
          "All together": <div className="stack">{checks}</div>,
          Missing:
            missing &&
            (missing.length > 0 ? <Bullets items={missing} /> : "Nothing, says the reviewer"),
          Remarks: remarks.length > 0 && <Bullets items={remarks} />,
        }}
      />
    </div>
  );
}
