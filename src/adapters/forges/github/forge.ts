import { z } from "zod";
import { DroverError } from "../../../kernel/errors.ts";
import { count, some } from "../../../kernel/text.ts";
import { COPILOT } from "../../../steps/forge.ts";
import type {
  CiCheck,
  Comment,
  Discussion,
  Merging,
  Proposal,
  PullRequest,
  UnmetRule,
} from "../forge.ts";
import { type Connection, HostedForge } from "../hosted.ts";
import type { Reply } from "../http.ts";
import { approversIn, commentShape, objectorsIn, pullShape, toComment, toPull } from "../shapes.ts";
import { COPILOT_CHECK, readChecks } from "./checks.ts";
import { readRules } from "./rules.ts";

const PAGE = "per_page=100";

const READY = `mutation($id: ID!) {
  markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId }
}`;
const DISARM = `mutation($id: ID!) {
  disablePullRequestAutoMerge(input: { pullRequestId: $id }) { clientMutationId }
}`;

const nodeShape = pullShape.extend({
  node_id: z.string(),
  auto_merge: z.unknown(),
  mergeable_state: z.string().optional(),
});

const inlineShape = commentShape.extend({
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
});

const reviewShape = commentShape.extend({ state: z.string() });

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
    const reviews = await this.#reviews(number);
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

  checks(commit: string): Promise<CiCheck[]> {
    return readChecks(this.http, this.repo, commit);
  }

  /**
   * GitHub merges for an admin, or for anyone on a ruleset's bypass list, whatever the rules say.
   * `mergeable_state` covers every rule, but names none and may depend on who asks, so the rules
   * that can be read are checked here too.
   */
  async unmetRule(pull: PullRequest, { commit, method }: Merging): Promise<UnmetRule | null> {
    const { number, base } = pull;
    const { checks, approvals, methods, closed } = await readRules(this.http, this.repo, base);
    if (closed) return { broken: `${base} ${closed}, so it must be merged on GitHub.` };
    if (!methods.includes(method))
      return { broken: `${base} takes no merge by ${method}.`, instead: methods[0] };
    const given = approvals > 0 ? await this.#approvals(number) : 0;
    if (given < approvals) {
      const needed = `${base} needs ${count(approvals, "approval")} by someone with write access`;
      return { broken: `${needed}, and it has ${given}. Merge it again once it is approved.` };
    }
    const reported = checks.length > 0 ? await this.checks(commit) : [];
    const missing = checks.filter(
      (name) => name !== COPILOT_CHECK && !reported.some((it) => it.name === name),
    );
    if (missing.length > 0)
      return { awaited: `${some(missing)}, which ${base} requires, to report` };
    const { mergeable_state: state = "" } = await this.#node(number);
    if (state === "blocked")
      return { awaited: `the reviews, conversations or checks that ${base} requires` };
    const lags = ["unknown", "draft", "behind"].includes(state);
    return lags ? { awaited: `GitHub to say whether ${base} takes it` } : null;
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

  protected sendMerge({ number }: PullRequest, merging: Merging): Promise<Reply> {
    const body = {
      sha: merging.commit,
      merge_method: merging.method,
      commit_message: merging.body,
    };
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

  #reviews(number: number): Promise<z.output<typeof reviewShape>[]> {
    return this.http.list(`${this.repo}/pulls/${number}/reviews?${PAGE}`, reviewShape.array());
  }

  async #approvals(number: number): Promise<number> {
    let given = 0;
    // An app is no collaborator. Whether its approval counts is left to `mergeable_state`.
    for (const login of approversIn(await this.#reviews(number)))
      if (login.endsWith("[bot]") || (await this.canWrite(login))) given++;
    return given;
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
