import { join } from "node:path";
import { expect } from "vitest";
import { apiProblem } from "../../src/adapters/agents/api-problem.ts";
import { claudeDriver } from "../../src/adapters/agents/claude.ts";
import { readRollout } from "../../src/adapters/agents/codex-rollout.ts";
import { resetTime } from "../../src/adapters/agents/reset-time.ts";
import { asWritten, withoutQuickActions } from "../../src/adapters/forges/gitlab/quick-actions.ts";
import { objectsIn } from "../../src/adapters/process/objects.ts";
import { preferenceIn } from "../../src/features/change/attempts/handlers.ts";
import { wrap } from "../../src/features/change/handlers/message.ts";
import { readIntake } from "../../src/features/change/machine/documents/intake.ts";
import { readPlan } from "../../src/features/change/machine/documents/plan.ts";
import { readTriage } from "../../src/features/change/machine/documents/triage.ts";
import { readVerdict } from "../../src/features/change/machine/documents/verdict.ts";
import { parseBlocks } from "../../src/features/generate/handlers/blocks.ts";
import { readBreakdown } from "../../src/features/goal/machine/breakdown.ts";
import { jsonObject } from "../../src/kernel/markdown.ts";
import { replyFacts } from "../../src/steps/agent.ts";
import { inert } from "../../src/steps/inert.ts";
import { splitSubject } from "../../src/steps/reply.ts";
import { write } from "../support/scratch.ts";

/** A quota must be fit to store, to compare and to show with its date. */
function expectSound({ percent, resetsAt }) {
  expect([percent, new Date(resetsAt).getTime()].filter((it) => !Number.isFinite(it))).toEqual([]);
}

async function claudeStream(text) {
  const quotas = [];
  const listener = new Proxy({}, { get: (_, name) => (it) => name === "quota" && quotas.push(it) });
  const agent = { permissions: "full", allow: [], command: ["claude"], args: [] };
  const turn = { agent, listener, env: {}, session: null, maxUsd: null, usersCheckouts: [] };
  const dialogue = claudeDriver.open({ ...turn, cwd: "/", top: "/", documentsDir: "/" });
  dialogue.hear(text);
  await dialogue.conclude({ code: 0, stderr: "" });
  quotas.forEach(expectSound);
  return quotas[0];
}

async function codexSession(text, dir) {
  write(join(dir, "sessions/a.jsonl"), text);
  const quotas = [...(await readRollout({ CODEX_HOME: dir }, "a")).quotas.values()];
  quotas.forEach(expectSound);
  return quotas[0];
}

function forGitLab(text) {
  const safe = withoutQuickActions(text);
  expect(asWritten(safe)).toBe(asWritten(text.replace(/[\r\0]/g, "")));
  return [safe];
}

export const FROM_AGENTS = {
  "limits' reset times": [
    (text) => resetTime(text, 1.7e12),
    "resets Jan 2, 2027 3:15am (America/Mexico_City)",
    "Try again in 2 days 3 hours 5 minutes.",
    "try again at 4:05 PM.",
  ],
  intakes: [
    readIntake,
    "# Intake: a\n**Type**: fix\n\n## Why\nB.\n\n## What Changes\n### C\n\n## Open Questions\n- D?\n\n## Assumptions\n| # | Grade | Decision | Rationale | Scores |\n|---|---|---|---|---|\n| 1 | Certain | E | F | S:90 R:90 A:90 D:90 |\n",
  ],
  plans: [
    readPlan,
    "# Plan: a\n\n## Requirements\nIt MUST.\n\n## Tasks\n- [ ] T001 [P] B <!-- rework: c -->\n* [x] T002 C\n\n## Acceptance\n- [ ] A-001 D\n",
  ],
  verdicts: [
    readVerdict,
    '```json\n{"verdict": "fail", "findings": {"must_fix": ["a", {"file": "b", "line": 1, "message": "c"}], "should_fix": [], "nice_to_have": []}}\n```',
  ],
  triage: [
    (text) => readTriage(text, ["1"]),
    '{"comments": [{"id": "1", "action": "fix", "reply": "A."}]}',
  ],
  "objects in prose": [(text) => objectsIn(text)[0], 'So: {"a": {"b": "}\\""}} and {"c": [1]}.'],
  blocks: [parseBlocks, "@@@ file src/a.js\none\n@@@ end\n@@@ done"],
  breakdowns: [
    (text) => readBreakdown(jsonObject(text)),
    '```json\n{"changes": [{"key": "a", "request": "B", "after": ["c"]}, {"key": "c", "request": "D", "repo": "e"}]}\n```',
  ],
  "choices of an attempt": [(text) => preferenceIn(text, [1, 2]), '{"winner": 2, "reason": "A."}'],
  replies: [
    (text) => [replyFacts(text), splitSubject(text)],
    "Done. **Warning:** a\n```\nBlocked: b\n```\n- Blocked: none\n_Lesson — c_\nCommit: `fix: d`.",
  ],
  "words for a pull request": [
    (text) => [inert(text), wrap(text)],
    "# A\n  ## Fixes #1, closes http://b for @c ![d](e) `f <g>` <!-- h -->\n- i j",
  ],
  "words for GitLab": [forGitLab, "A\n/merge\n  /close b\n```\n/c\n```"],
  "providers' errors": [apiProblem, "API Error: status 529. You've hit your weekly limit"],
  "Claude Code's streams": [
    claudeStream,
    '{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","resetsAt":1900000000,"unifiedWindows":{"five_hour":{"utilization":0.29,"resetsAt":1900000000}}}}\n{"type":"result","is_error":false,"result":"A","total_cost_usd":0.1,"usage":{"input_tokens":1,"output_tokens":2}}\n',
  ],
  "Codex's sessions": [
    codexSession,
    '{"type":"event_msg","timestamp":"2030-01-01T00:00:00Z","payload":{"info":{"total_token_usage":{"input_tokens":1,"output_tokens":2}},"rate_limits":{"primary":{"used_percent":5,"window_minutes":300,"resets_at":1900000000}}}}\n',
  ],
};
