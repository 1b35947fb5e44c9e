import { expect } from "vitest";
import { merge } from "../../src/app/config/tree.ts";
import { onGitHub, startGitHub } from "./github.ts";
import { scratch } from "./scratch.ts";

export const QUICK_POLLS = { forge: { push: true, poll_interval: "20ms", poll_timeout: "100ms" } };

/** A scratch repository whose `origin` is on the GitHub fake, with permission to push. */
export async function hosted({ config = {}, finished, ...options } = {}) {
  const hub = await startGitHub(finished);
  const s = scratch({ ...options, finished, config: merge(QUICK_POLLS, config) });
  const repo = onGitHub(s, hub);
  /** Runs Drover until the forge has acted on a request, and kills it before it hears so. */
  s.killedAfter = async (route, ...args) => {
    const { child, done } = s.start(args);
    hub.trouble(route, { drop: true, after: () => child.kill("SIGKILL") && done });
    expect((await done).signal).toBe("SIGKILL");
    return (await s.latest()).id;
  };
  return { s, hub, repo };
}

/** What Drover has said on a pull request, without its hidden marks. */
export const replies = ({ inline, conversation }) =>
  [...inline, ...conversation]
    .filter(({ user }) => user.login === "me")
    .map(({ body }) => body.replace(/^>.*\n\n|\n\n<!--.*/g, ""));
