// For a change in memory and for one with real processes alike.

export const failsOnce = { review: (t) => (t.n === 1 ? t.review("It is too curt") : t.review()) };

export const unsure = {
  intake: (t) => t.intake(t.prompt.includes("French") ? {} : { scores: "S:10 R:10 A:10 D:10" }),
};

export const roles = (s) => ({
  agent: {
    workers: "worker",
    profiles: { review: { provider: "critic", model: "keen" }, doing: { model: "strong" } },
  },
  providers: {
    worker: { ...s.provider("worker"), profiles: { hydrate: { model: "cheap" } } },
    critic: s.provider("critic"),
  },
});

/** Each call as its step, its provider, its model and the number of its conversation. */
export function conversations(s) {
  const sessions = [...new Set(s.calls().map(({ session }) => session))];
  return s
    .calls()
    .map(
      ({ step, provider, model, session }) =>
        `${step} ${provider} ${model ?? "-"} #${sessions.indexOf(session) + 1}`,
    );
}
