import { type ReactNode, useState } from "react";
import { useAttachments } from "../parts/attachments.tsx";
import { Field, type Fields, FormDialog, Line, Tick, Words } from "../parts/dialog.tsx";
import { RemedyHost } from "../parts/remedy-host.tsx";
import { useRepoField } from "../parts/repo-field.tsx";
import { AllowPush, Lines, linesIn, Options, useAfter } from "../parts/start-fields.tsx";
import { go } from "../route.ts";
import { api } from "../session.ts";
import { capital } from "../words.ts";

const KINDS = ["change", "goal", "loop", "workflow", "project"] as const;

type Kind = (typeof KINDS)[number];
type Request = Parameters<typeof api.start>[0];

function termsOf({
  repo,
  agent,
  base,
  check,
  lane,
  attempts,
  attemptAgents,
  ...ticks
}: Fields): Omit<Parameters<typeof api.queue.add>[0], "texts"> {
  return {
    ...{ repo, agent, base, check },
    lane: lane as "quick" | "light" | "full" | undefined,
    attempts: attempts ? Number(attempts) : undefined,
    attemptAgents: attemptAgents?.split(",").map((it) => it.trim()),
    local: Boolean(ticks.local),
    includeDirty: Boolean(ticks.includeDirty),
    reviewIntake: Boolean(ticks.reviewIntake),
  };
}

function requestOf(kind: Kind, fields: Fields): Request {
  const { text, file, repo, agent, base, rounds } = fields;
  switch (kind) {
    case "change":
      return { kind, text: text ?? "", ...termsOf(fields) };
    case "goal": {
      const { check, local } = termsOf(fields);
      return {
        kind,
        text: text ?? "",
        repos: linesIn(fields.repos),
        repo,
        agent,
        base,
        check,
        local,
      };
    }
    case "loop":
      return {
        ...{ kind, text, file, repo, agent, base },
        verify: linesIn(fields.verify),
        rounds: rounds ? Number(rounds) : undefined,
        local: Boolean(fields.local),
        includeDirty: Boolean(fields.includeDirty),
      };
    case "workflow": {
      const inputs = linesIn(fields.inputs)?.map((line): [string, string] => {
        const [name = "", value = ""] = line.split(/\s*=\s*(.*)/);
        return [name, value];
      });
      return {
        ...{ kind, file: file ?? "", repo, agent, base, goal: fields.goal },
        inputs: inputs && Object.fromEntries(inputs),
        dryRun: Boolean(fields.dryRun),
      };
    }
    case "project":
      return { kind: "generate", text, agent, type: fields.type, schema: fields.schema };
  }
}

export function StartDialog({ onClose }: { onClose(): void }): ReactNode {
  const [kind, setKind] = useState<Kind>("change");
  const { repo, settled, field: repoField } = useRepoField();
  const { after, field: afterField } = useAfter();
  const attached = useAttachments();
  const isChange = kind === "change";
  const mustQueue = isChange && after.length > 0;

  async function send(fields: Fields, key: string): Promise<void> {
    const { forge, text = "", queued } = fields;
    const attachments = isChange ? await attached.read() : undefined;
    if (forge) await api.pushPermission.set({ repo, forge, allowed: true });
    if (mustQueue || queued) {
      await api.queue.add({ texts: [text], after, attachments, ...termsOf(fields) }, { key });
      go("queue");
    } else {
      const request = { ...requestOf(kind, fields), ...(attachments && { attachments }) };
      go("runs", (await api.start(request, { key })).id);
    }
  }

  const enqueue = (
    <button type="submit" name="queued" value="yes" className="button">
      Add to the queue
    </button>
  );
  return (
    <RemedyHost name="start" repo={repo || undefined}>
      <FormDialog
        title={`New ${kind}`}
        verb={mustQueue ? "Add to the queue" : kind === "goal" ? "Plan it" : "Start now"}
        done={`Drover has the ${kind}.`}
        other={isChange && !mustQueue && enqueue}
        send={send}
        onClose={onClose}
      >
        <div className="switch">
          {KINDS.map((it) => (
            <button key={it} type="button" aria-pressed={it === kind} onClick={() => setKind(it)}>
              {capital(it)}
            </button>
          ))}
        </div>
        {kind !== "workflow" && (
          <Words {...WORDS[kind]} onPaste={isChange ? attached.onPaste : undefined} />
        )}
        {isChange && attached.field}
        {kind === "loop" && (
          <Lines
            name="verify"
            label="Commands that pass once it is met, one on each line"
            hint="npm run coverage"
          />
        )}
        {kind === "workflow" && (
          <Line
            name="file"
            label="Its file, folder or name"
            hint="workflows/release.dot"
            required
          />
        )}
        {kind === "project" ? <Line name="type" label="Type" hint="python-react" /> : repoField}
        {kind === "goal" && (
          <Lines
            name="repos"
            label="Other repositories that it may change, one on each line"
            hint="~/code/site"
          />
        )}
        {(isChange || kind === "goal" || kind === "loop") && settled && (
          <AllowPush key={settled} repo={settled} />
        )}
        {isChange && afterField}
        <Options key={kind}>{OPTIONS[kind]}</Options>
      </FormDialog>
    </RemedyHost>
  );
}

const WORDS = {
  change: { label: "What should change?", hint: "Let the list be sorted by date", required: true },
  goal: {
    label: "What should exist? It is cut into changes, which you then read.",
    hint: "Let customers pay by card",
    required: true,
  },
  loop: { label: "What is the goal?", hint: "Raise the coverage to 90%" },
  project: { label: "What should be built?", hint: "A library with books and loans" },
} as const;

const AGENT = <Line name="agent" label="Agent" hint="As configured" />;
const BASE = <Line name="base" label="Base" hint="The default branch" />;
const DIRTY = <Tick name="includeDirty">Start from my uncommitted edits too</Tick>;
const LOCAL = <Tick name="local">Keep it local: push nothing</Tick>;

const OPTIONS: Readonly<Record<Kind, ReactNode>> = {
  change: (
    <>
      <div className="pair">
        <Line name="check" label="Check" hint="The repository's own" />
        {BASE}
        {AGENT}
        <Field label="Lane">
          <select name="lane">
            <option value="">By the plan's size</option>
            <option value="quick">Quick: no intake or plan</option>
            <option value="light">Light</option>
            <option value="full">Full</option>
          </select>
        </Field>
        <Field label="Attempts">
          <input name="attempts" type="number" min="1" max="5" placeholder="One" />
        </Field>
        <Line name="attemptAgents" label="Their agents" hint="claude, codex" />
      </div>
      <Tick name="reviewIntake">Let me read the intake first</Tick>
      {DIRTY}
      {LOCAL}
    </>
  ),
  goal: (
    <>
      <div className="pair">
        <Line name="check" label="Check" hint="Each repository's own" />
        {BASE}
        {AGENT}
      </div>
      {LOCAL}
    </>
  ),
  loop: (
    <>
      <div className="pair">
        <Field label="Most rounds">
          <input name="rounds" type="number" min="1" placeholder="As configured" />
        </Field>
        {BASE}
        {AGENT}
        <Line name="file" label="Loop file" hint="In place of goal and commands" />
      </div>
      {DIRTY}
      {LOCAL}
    </>
  ),
  workflow: (
    <>
      <Line name="goal" label="Goal" hint="The workflow's own" />
      <Lines name="inputs" label="Inputs, one on each line" hint="version=2.1" />
      <div className="pair">
        {BASE}
        {AGENT}
      </div>
      <Tick name="dryRun">Only walk the graph: run no agent and no script</Tick>
    </>
  ),
  project: (
    <div className="pair">
      <Line name="schema" label="Schema file" hint="~/library.yaml" />
      {AGENT}
    </div>
  ),
};
