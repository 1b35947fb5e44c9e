import { noted } from "../../kernel/common-events.ts";
import { describeFinding } from "../../steps/proof.ts";
import type { ChangeDraft } from "./events.ts";
import { type ChangeState, type Todo, workspaceOf } from "./state.ts";
import { fail, holdFor, move } from "./todos.ts";

export function isProved({ proof }: ChangeState, tree: string): boolean {
  return proof?.tree === tree && proof.verdict !== "failed";
}

export function isAccepted({ proof, shipped, snapshot, delivery }: ChangeState): boolean {
  const tree = (shipped ?? snapshot)?.tree;
  return proof?.verdict === "held" && proof.tree === tree && delivery.accepted === tree;
}

export function hasUnreviewedEdits(state: ChangeState): boolean {
  const { tree } = workspaceOf(state).snapshot;
  return !["by-hand", tree].includes(state.approved ?? "") && state.shipped?.tree !== tree;
}

/** The next thing between the worktree's code and the forge, or null once the forge has it proved. */
export function deliver(draft: ChangeDraft): Todo[] | null {
  const { state } = draft;
  const { snapshot, base } = workspaceOf(state);
  const { shipped, params } = state;
  const { parent, recorded, pull } = state.delivery;
  if (hasUnreviewedEdits(state)) {
    const message = "The code was edited after its review, so it is reviewed again.";
    draft.add(noted("edited_after_review", message));
    return [move("reset", "review")];
  }
  if (shipped) {
    if (!isProved(state, shipped.tree)) return [{ do: "proof" }];
    if (!state.publication) return [publishing(state)];
    return params.folder && pull?.url && recorded?.pr !== pull.url ? [{ do: "record" }] : null;
  }
  if (snapshot.tree === base.tree) {
    const reason = { code: "no_change", message: "The worktree does not differ from the base." };
    return fail(draft, reason, [move("reset", "apply")]);
  }
  if (params.folder && recorded?.tree !== snapshot.tree) return [{ do: "record" }];
  if (!isProved(state, snapshot.tree)) return [{ do: "proof" }];
  if (parent?.tree !== snapshot.tree) return [{ do: "commit" }];
  draft.add({ type: "commit.made", shipped: parent });
  return [];
}

/** Held work is pushed for a person to judge. A credential is not, since a push cannot be taken back. */
function publishing(state: ChangeState): Todo {
  const { proof, delivery, shipped, run, params } = state;
  const secret = proof?.findings?.find(({ code }) => code === "secret_added");
  const isNew = delivery.forge.kind !== "local" && delivery.pushed !== shipped?.commit;
  if (!secret || !isNew || isAccepted(state)) return { do: "publish" };
  // A revision only adds a commit, and a person's own commits are pushed as they are.
  const remedy = params.adoption?.head
    ? `If it is in a commit of yours, run \`drover change reject ${run}\`, rewrite that commit and start again. Otherwise have`
    : "Have";
  const message = `Nothing was pushed. ${describeFinding(secret)}\n${remedy} it taken out with \`drover change revise ${run} "…"\`, or if it is no secret run \`drover change accept ${run}\` and resume.`;
  return holdFor({ code: "secret_added", message });
}
