import { z } from "zod";
import { DroverError } from "../../kernel/errors.ts";
import { COPILOT } from "../../steps/forge.ts";
import type {
  CiCheck,
  Comment,
  Discussion,
  Forge,
  Merging,
  Proposal,
  PullRequest,
} from "./forge.ts";
import { type Connection, HostedForge } from "./hosted.ts";
import type { Reply } from "./http.ts";
import {
  commentShape,
  objectorsIn,
  pullShape,
  statusShape,
  toCheck,
  toComment,
  toPull,
} from "./shapes.ts";

const PAGE = "per_page=100";

const READY = `mutation($id: ID!) {
  markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId }
}`;
const ARM = `mutation($id: ID!, $method: PullRequestMergeMethod!, $head: GitObjectID!) {
  enablePullRequestAutoMerge(
    input: { pullRequestId: $id, mergeMethod: $method, expectedHeadOid: $head }
  ) { clientMutationId }
}`;
const DISARM = `mutation($id: ID!) {
  disablePullRequestAutoMerge(input: { pullRequestId: $id }) { clientMutationId }
}`;

const nodeShape = pullShape.extend({ node_id: z.string(), auto_merge: z.unknown() });

const inlineShape = commentShape.extend({
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
});

const runShape = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullable(),
  output: z.object({ title: z.string().nullable(), summary: z.string().nullable() }),
  app: z.object({ slug: z.string().optional() }).nullable(),
});

const protectionShape = z.object({ strict: z.boolean(), contexts: z.string().array() });

const ruleShape = z.object({
  parameters: z
    .object({
      strict_required_status_checks_policy: z.boolean().optional(),
      required_status_checks: z.unknown().array().optional(),
    })
    .optional(),
});

/** GitHub applies that policy only where at least one check is required. */
const isStrict = ({ parameters }: z.output<typeof ruleShape>): boolean =>
  Boolean(
    parameters?.strict_required_status_checks_policy && parameters.required_status_checks?.length,
  );

/** Copilot reviews under one login, and is asked and comments under another. */
const known = (login: string): string => (login === "Copilot" ? COPILOT : login);

/** github.com, and GitHub Enterprise. */
export class GitHub extends HostedForge {
  readonly #owner: string;
  readonly #graphql: string;

  constructor(connection: Connection, api: string) {
    super(connection);
    this.#owner = connection.project.split("/")[0] ?? "";
    this.#graphql = `${api.replace(/\/v3$/, "")}/graphql`;
  }

  async find(branch: string): Promise<PullRequest | null> {
    const head = encodeURIComponent(`${this.#owner}:${branch}`);
    const listed = await this.#pulls(`state=all&head=${head}`);
    // GitHub ignores a filter that it cannot apply.
    const own = listed.filter((pull) => pull.branch === branch);
    return own.find(({ state }) => state === "open") ?? own[0] ?? null;
  }

  stackedOn(branch: string): Promise<PullRequest[]> {
    return this.#pulls(`state=open&base=${encodeURIComponent(branch)}`);
  }

  async pull(number: number): Promise<PullRequest> {
    return this.normal(toPull(await this.#node(number)));
  }

  async markReady(number: number): Promise<void> {
    const { node_id: id, draft } = await this.#node(number);
    if (draft) refuseOn(await this.#mutate(READY, { id }), "mark the pull request ready");
  }

  async discussion(number: number): Promise<Discussion> {
    const { http, repo } = this;
    const reviewShape = commentShape.extend({ state: z.string() });
    const reviews = await http.list(`${repo}/pulls/${number}/reviews?${PAGE}`, reviewShape.array());
    const inline = await http.list(`${repo}/pulls/${number}/comments?${PAGE}`, inlineShape.array());
    const said = await http.list(`${repo}/issues/${number}/comments?${PAGE}`, commentShape.array());
    const submitted = reviews.filter(({ state }) => state !== "PENDING");
    const comments = [
      ...inline.map((it) => ({
        ...toComment("inline", it),
        path: it.path,
        line: it.line ?? it.original_line ?? null,
        thread: it.in_reply_to_id ? `inline-${it.in_reply_to_id}` : null,
      })),
      ...submitted.filter(({ body }) => body.trim()).map((it) => toComment("review", it)),
      ...said.map((it) => toComment("conversation", it)),
    ];
    return {
      comments: comments.map((it) => ({ ...it, author: known(it.author) })),
      reviewedBy: submitted.map(({ user }) => known(user)),
      objectors: objectorsIn(submitted).map(known),
    };
  }

  /** Apps report check runs, and older services report statuses. A commit can have both. */
  async checks(commit: string): Promise<CiCheck[]> {
    const path = `${this.repo}/commits/${commit}`;
    const runs = await this.http.list(
      `${path}/check-runs?${PAGE}`,
      z.object({ check_runs: runShape.array() }).transform((it) => it.check_runs),
    );
    const statuses = await this.http.list(
      `${path}/status?${PAGE}`,
      z
        .object({ statuses: statusShape.extend({ state: z.string() }).array() })
        .transform((it) => it.statuses),
    );
    return [...runs.map(fromRun), ...statuses.map((it) => toCheck(it.state, it))];
  }

  /** Anyone may read a branch's rulesets, but only an admin its classic protection. */
  async requiresUpToDate(branch: string): Promise<boolean> {
    const name = encodeURIComponent(branch);
    const path = `${this.repo}/rules/branches/${name}?${PAGE}`;
    const rules = (await this.http.getIfShown(path, ruleShape.array())) ?? [];
    if (rules.some(isStrict)) return true;
    const classic = `${this.repo}/branches/${name}/protection/required_status_checks`;
    const required = await this.http.getIfShown(classic, protectionShape);
    return required?.strict === true && required.contexts.length > 0;
  }

  async arm(number: number, { commit, method }: Merging): ReturnType<Forge["arm"]> {
    const { node_id: id, auto_merge, head } = await this.#node(number);
    if (head.sha !== commit) return "moved";
    if (auto_merge) return "armed";
    const error = await this.#mutate(ARM, { id, method: method.toUpperCase(), head: commit });
    if (/(clean|unstable|has_hooks) status/i.test(error ?? "")) return "clean";
    if (/not allowed|not configured|can't enable/i.test(error ?? "")) return "unavailable";
    refuseOn(error, "turn on auto-merge");
    return "armed";
  }

  async disarm(number: number): Promise<void> {
    const { node_id: id, auto_merge, state } = await this.#node(number);
    if (auto_merge && state === "open")
      refuseOn(await this.#mutate(DISARM, { id }), "turn off auto-merge");
  }

  protected normal(pull: PullRequest): PullRequest {
    return { ...pull, reviewers: pull.reviewers.map(known) };
  }

  protected async sendOpen({ branch, ...rest }: Proposal): Promise<Reply> {
    const send = (draft: boolean): Promise<Reply> =>
      this.http.send("POST", `${this.repo}/pulls`, { ...rest, head: branch, draft });
    const reply = await send(true);
    // Some plans have no drafts in private repositories.
    return reply.status === 422 && /draft pull requests are not/i.test(reply.text)
      ? send(false)
      : reply;
  }

  protected sendMerge({ number }: PullRequest, { commit, method }: Merging): Promise<Reply> {
    const body = { sha: commit, merge_method: method };
    return this.http.send("PUT", `${this.repo}/pulls/${number}/merge`, body);
  }

  protected override sendComment(number: number, body: string, to: Comment | null): Promise<Reply> {
    if (to?.kind !== "inline") return super.sendComment(number, body, to);
    // Only the first comment of a thread can be replied to.
    const first = (to.thread ?? to.id).replace("inline-", "");
    const path = `${this.repo}/pulls/${number}/comments/${first}/replies`;
    return this.http.send("POST", path, { body });
  }

  #node(number: number): Promise<z.output<typeof nodeShape>> {
    return this.http.get(`${this.repo}/pulls/${number}`, nodeShape);
  }

  async #pulls(query: string): Promise<PullRequest[]> {
    const told = await this.http.list(`${this.repo}/pulls?${query}&${PAGE}`, pullShape.array());
    return told.map((it) => this.normal(toPull(it)));
  }

  /** Gives GraphQL's error, if there is one. */
  async #mutate(query: string, variables: object): Promise<string | null> {
    const reply = await this.http.require("POST", this.#graphql, { query, variables });
    const shape = z.object({ errors: z.object({ message: z.string() }).array().optional() });
    return this.http.read(reply, shape).errors?.[0]?.message ?? null;
  }
}

function refuseOn(error: string | null, what: string): void {
  if (error !== null) throw new DroverError("forge_refused", `GitHub would not ${what}: ${error}`);
}

function fromRun(run: z.output<typeof runShape>): CiCheck {
  const { status, conclusion, output } = run;
  const quiet = conclusion === "neutral" || conclusion === "skipped";
  // A run that waits for someone's approval has not failed.
  const waits = status !== "completed" || conclusion === "action_required";
  const ended = conclusion === "success" ? "passed" : quiet ? "skipped" : "failed";
  return {
    name: run.name,
    state: waits ? "pending" : ended,
    summary: [output.title, output.summary].filter(Boolean).join("\n"),
    url: run.html_url,
    // In Actions, a job and its check run share an id.
    job: run.app?.slug === "github-actions" ? run.id : null,
  };
}
