import { COPILOT, refusal } from "./github-repository.ts";

// The part of GitHub's API that Drover uses. A reply holds only the fields that tests need.

const NOT_FOUND = refusal(404, "Not Found");

function listed(repo, pull) {
  const [owner] = repo.project.split("/");
  return {
    number: pull.number,
    node_id: `${repo.project}#${pull.number}`,
    html_url: pull.url,
    state: pull.state,
    draft: pull.draft,
    title: pull.title,
    body: pull.body,
    head: { ref: pull.branch, label: `${owner}:${pull.branch}`, sha: pull.head },
    base: { ref: pull.base },
    merged_at: pull.mergeCommit && "2026-01-01T00:00:00Z",
    auto_merge: pull.armed && { merge_method: pull.armed },
    requested_reviewers: pull.requested.map((it) => ({ login: it === COPILOT ? "Copilot" : it })),
    merge_commit_sha: pull.mergeCommit,
  };
}

function whole(repo, pull) {
  const mergeable = pull.state === "open" ? repo.mergedTree(pull) !== null : null;
  const states = {
    unknown: mergeable === null,
    dirty: !mergeable,
    draft: pull.draft,
    blocked: repo.violation(pull),
    clean: true,
  };
  const mergeable_state = Object.keys(states).find((state) => states[state]);
  return { ...listed(repo, pull), mergeable, mergeable_state };
}

const progress = (state, unfinished) => ({
  status: state === "pending" ? unfinished : "completed",
  conclusion: state === "pending" ? null : state,
});

function rulesOf({ required, approvals }) {
  const checks = {
    required_status_checks: required.map((context) => ({ context })),
    strict_required_status_checks_policy: false,
  };
  return [
    required.length > 0 && { type: "required_status_checks", parameters: checks },
    approvals > 0 && {
      type: "pull_request",
      parameters: { required_approving_review_count: approvals },
    },
  ].filter(Boolean);
}

const checksOf = (repo, ref, asJobs) =>
  (repo.checks[ref] ?? []).filter(({ log }) => (log !== undefined) === asJobs);

/** By method and path under `/repos/{owner}/{repo}`, as GitHub's description spells it. */
export const ROUTES = {
  "GET /pulls": ({ repo, query, hub }) => {
    const { state = "open", head, base } = query;
    const lags = hub.lag > 0 && repo.pulls.length > 0 && hub.lag--;
    const pulls = (lags ? repo.pulls.slice(0, -1) : repo.pulls)
      .filter((it) => state === "all" || it.state === state)
      .filter((it) => (!head || head.endsWith(`:${it.branch}`)) && (!base || base === it.base));
    return { page: pulls.map((it) => listed(repo, it)).reverse() };
  },
  "POST /pulls": ({ repo, body }) => {
    const pull = repo.open(body);
    return pull.status ? pull : { status: 201, json: whole(repo, pull) };
  },
  "GET /pulls/{pull_number}": ({ repo, pull }) => ({ json: whole(repo, pull) }),
  "PATCH /pulls/{pull_number}": ({ repo, pull, body }) => ({
    json: whole(repo, Object.assign(pull, body)),
  }),
  "PUT /pulls/{pull_number}/merge": ({ repo, pull, body }) =>
    repo.merge(pull, body.merge_method, body.sha),
  "POST /pulls/{pull_number}/requested_reviewers": ({ repo, pull, body }) => {
    const may = (login) => (login === COPILOT ? repo.hasCopilot : repo.writers.includes(login));
    if (!body.reviewers.every(may)) return { status: 422 };
    pull.requested = [...new Set([...pull.requested, ...body.reviewers])];
    return { status: 201, json: listed(repo, pull) };
  },
  "GET /pulls/{pull_number}/reviews": ({ pull }) => ({ page: pull.reviews }),
  "GET /pulls/{pull_number}/comments": ({ pull }) => ({ page: pull.inline }),
  "POST /pulls/{pull_number}/comments/{comment_id}/replies": ({ repo, pull, body, params }) => {
    const first = pull.inline.find(({ id }) => id === Number(params.comment_id));
    if (!first || first.in_reply_to_id) return NOT_FOUND;
    const reply = { author: "me", body: body.body, in_reply_to_id: first.id };
    return { status: 201, json: repo.say(pull.number, reply) };
  },
  "GET /issues/{issue_number}": ({ repo, params }) => {
    const issue = repo.issues[params.issue_number];
    const html_url = repo.url.replace(/\.git$/, `/issues/${params.issue_number}`);
    return issue ? { json: { ...issue, html_url } } : NOT_FOUND;
  },
  "GET /issues/{issue_number}/comments": ({ pull }) => ({ page: pull.conversation }),
  "POST /issues/{issue_number}/comments": ({ repo, pull, body }) => ({
    status: 201,
    json: repo.say(pull.number, { author: "me", kind: "conversation", body: body.body }),
  }),
  "GET /collaborators/{username}/permission": ({ repo, params: { username } }) =>
    username.endsWith("[bot]")
      ? NOT_FOUND
      : { json: { permission: repo.writers.includes(username) ? "write" : "read" } },
  "GET /rules/branches/{branch}": ({ repo }) => ({
    page: [...(repo.ruledBy === "ruleset" ? rulesOf(repo) : []), ...repo.rules],
  }),
  "GET /branches/{branch}/protection": ({ repo }) =>
    repo.ruledBy === "protection" && repo.isAdmin
      ? {
          json: {
            required_status_checks: { contexts: repo.required },
            required_pull_request_reviews: { required_approving_review_count: repo.approvals },
          },
        }
      : NOT_FOUND,
  "GET /commits/{ref}/check-runs": ({ repo, params }) => ({
    under: "check_runs",
    page: checksOf(repo, params.ref, true).map(({ id, name, state, suite = 1 }) => ({
      ...{ id, name, html_url: null, app: { slug: "github-actions" }, check_suite: { id: suite } },
      ...progress(state, "in_progress"),
      output: { title: null, summary: null },
    })),
  }),
  "GET /commits/{ref}/check-suites": ({ repo, params: { ref } }) => ({
    under: "check_suites",
    page: [
      ...(repo.runs[ref] ?? []).map(({ suite: id, state }) => ({
        ...{ id, app: { slug: "github-actions" }, ...progress(state, "queued") },
        latest_check_runs_count: checksOf(repo, ref, true).filter((it) => it.suite === id).length,
      })),
      ...(repo.suites[ref] ?? []),
    ],
  }),
  "GET /actions/runs": ({ repo, query }) => ({
    under: "workflow_runs",
    page: (repo.runs[query.head_sha] ?? [])
      .toReversed()
      .map(({ id, suite, path, event, state }) => ({
        ...{ id, path, event, name: path.split("/").at(-1), check_suite_id: suite },
        ...{ html_url: `${repo.url}/actions/runs/${id}`, ...progress(state, "queued") },
      })),
  }),
  "GET /commits/{ref}/status": ({ repo, params }) => ({
    under: "statuses",
    page: checksOf(repo, params.ref, false).map(({ name, state }) => ({
      context: name,
      state,
      description: `It says ${state}`,
      target_url: null,
    })),
  }),
  "GET /actions/jobs/{job_id}/logs": ({ repo, params, hub }) => {
    const job = Object.values(repo.checks)
      .flat()
      .find(({ id }) => id === Number(params.job_id));
    return { status: 302, headers: { location: hub.download(job.log) } };
  },
};

/** The two mutations that REST has no way to make. */
export function graphql(hub, { query, variables }) {
  const [project, number] = variables.id.split("#");
  const repo = hub.repositories[project];
  const pull = repo.pulls[number - 1];
  const mutations = {
    markPullRequestReadyForReview() {
      pull.draft = false;
      repo.onReady(pull.head, pull);
    },
    disablePullRequestAutoMerge() {
      pull.armed = null;
    },
  };
  const name = Object.keys(mutations).find((it) => query.includes(it));
  mutations[name]();
  return { json: { data: { [name]: { clientMutationId: null } } } };
}
