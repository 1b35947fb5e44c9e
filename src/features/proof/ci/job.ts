import { readFileSync } from "node:fs";
import { z } from "zod";
import { InputError } from "../../../kernel/errors.ts";

/** What a CI job is there to test. */
export interface Job {
  readonly service: "github" | "gitlab";
  /** A commit, or a branch of the remote. Null if the job does not say. */
  readonly base: { readonly commit: string } | { readonly branch: string } | null;
  /** The pull request's latest commit, which the checkout must hold. */
  readonly head: string | null;
}

const side = z.object({ ref: z.string(), sha: z.string() });

// https://docs.github.com/en/webhooks/webhook-events-and-payloads
const githubEvent = z.object({
  pull_request: z.object({ base: side, head: side }).optional(),
  merge_group: z.object({ base_sha: z.string() }).optional(),
  ref: z.string().nullish(),
  before: z.string().optional(),
  repository: z.object({ default_branch: z.string().optional() }).optional(),
});

/** Both services give zeros where there is none. */
const commitBase = (commit = ""): Job["base"] => (/[1-9a-f]/.test(commit) ? { commit } : null);

/** A push to the default branch is compared with what that held before, and any other with the default branch. */
function pushBase(
  branch: string | undefined,
  usual: string | undefined,
  before?: string,
): Job["base"] {
  if (!usual) return null;
  return branch === usual ? commitBase(before) : { branch: usual };
}

function eventIn(file: string): z.infer<typeof githubEvent> {
  try {
    return githubEvent.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (cause) {
    const message = `GITHUB_EVENT_PATH names ${file}, which cannot be read as one of GitHub's events. In a container, mount that file, or unset the variable and name the base.`;
    throw new InputError("unknown_base", message, { cause });
  }
}

function githubJob(eventFile: string): Job {
  const event = eventIn(eventFile);
  const { pull_request: pull, merge_group: group, ref, before, repository } = event;
  // The event's own `base.sha` can be older than the commit that the checkout was merged with.
  if (pull) return { service: "github", base: { branch: pull.base.ref }, head: pull.head.sha };
  const branch = ref?.replace(/^refs\/heads\//, "");
  const base = commitBase(group?.base_sha) ?? pushBase(branch, repository?.default_branch, before);
  return { service: "github", base, head: null };
}

// https://docs.gitlab.com/ci/variables/predefined_variables/
function gitlabJob(env: NodeJS.ProcessEnv): Job {
  const base =
    commitBase(env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA) ??
    commitBase(env.CI_MERGE_REQUEST_DIFF_BASE_SHA) ??
    pushBase(env.CI_COMMIT_BRANCH, env.CI_DEFAULT_BRANCH, env.CI_COMMIT_BEFORE_SHA);
  return { service: "gitlab", base, head: null };
}

export function ciJob(env: NodeJS.ProcessEnv): Job | null {
  if (env.GITHUB_ACTIONS === "true" && env.GITHUB_EVENT_PATH)
    return githubJob(env.GITHUB_EVENT_PATH);
  return env.GITLAB_CI === "true" ? gitlabJob(env) : null;
}
