import { z } from "zod";
import { MERGE_METHODS, type MergeMethod } from "../../../steps/forge.ts";
import type { Http } from "../http.ts";

/** What a branch's rulesets and its classic protection ask of a merge, between them. */
export interface Rules {
  readonly checks: readonly string[];
  readonly approvals: number;
  readonly methods: readonly MergeMethod[];
  /** Why no member may merge into it directly, if none may. */
  readonly closed: string | null;
}

const reviewsShape = z.object({ required_approving_review_count: z.number().optional() });

const ruleShape = z.object({
  type: z.string(),
  parameters: reviewsShape
    .extend({
      required_status_checks: z.object({ context: z.string() }).array().optional(),
      allowed_merge_methods: z.string().array().optional(),
    })
    .optional(),
});

const switchShape = z.object({ enabled: z.boolean().optional() }).optional();

const protectionShape = z.object({
  required_status_checks: z.object({ contexts: z.string().array() }).optional(),
  required_pull_request_reviews: reviewsShape.optional(),
  required_linear_history: switchShape,
  lock_branch: switchShape,
});

/** Anyone may read a branch's rulesets. Only an admin may read its protection, or get past it. */
export async function readRules(http: Http, repo: string, branch: string): Promise<Rules> {
  const name = encodeURIComponent(branch);
  const rules = await http.listIfShown(
    `${repo}/rules/branches/${name}?per_page=100`,
    ruleShape.array(),
  );
  const classic = await http.getIfShown(`${repo}/branches/${name}/protection`, protectionShape);
  const has = (type: string): boolean => rules.some((rule) => rule.type === type);
  const terms = rules.flatMap(({ parameters }) => parameters ?? []);
  const isLinear = has("required_linear_history") || classic?.required_linear_history?.enabled;
  const isLocked = has("update") || classic?.lock_branch?.enabled;
  return {
    checks: [
      ...terms.flatMap((it) => it.required_status_checks ?? []).map(({ context }) => context),
      ...(classic?.required_status_checks?.contexts ?? []),
    ],
    approvals: Math.max(
      ...[...terms, classic?.required_pull_request_reviews].map(
        (it) => it?.required_approving_review_count ?? 0,
      ),
    ),
    methods: MERGE_METHODS.filter(
      (method) =>
        !(isLinear && method === "merge") &&
        terms.every((it) => it.allowed_merge_methods?.includes(method) ?? true),
    ),
    closed:
      (isLocked && "is closed to updates") ||
      (has("merge_queue") && "takes changes only through its merge queue") ||
      null,
  };
}
