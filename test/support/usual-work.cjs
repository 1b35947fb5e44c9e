// What a scripted agent does in each step of a change, unless a test says otherwise. A turn brings
// `write` for the checkout's files, and `read` and `doc` for the documents.

exports.withUsualWork = (turn) =>
  Object.assign(turn, {
    intake({ scores = "S:90 R:90 A:90 D:90", head = "" } = {}) {
      turn.doc(
        "intake.md",
        `# Intake: add a greeting\n${head}\n## Why\nPeople want one.\n\n## What Changes\n### A greeting file\n\n## Open Questions\n- Which language?\n\n## Assumptions\n| # | Grade | Decision | Rationale | Scores |\n|---|---|---|---|---|\n| 1 | Certain | Use English | The README does | ${scores} |\n`,
      );
    },
    plan(tasks = 2) {
      const lines = Array.from({ length: tasks }, (_, index) => `- [ ] T00${index + 1} Do a part`);
      turn.doc(
        "plan.md",
        `# Plan: greet\n\n## Requirements\nIt MUST greet.\n\n## Tasks\n${lines.join("\n")}\n\n## Acceptance\n- [ ] A-001 It greets\n`,
      );
    },
    tick: () => turn.doc("plan.md", turn.read("plan.md").replaceAll("[ ] T", "[x] T")),
    apply(text = "hello\n") {
      turn.write("greeting.txt", text);
      turn.tick();
      return "Added the greeting.";
    },
    review(...must_fix) {
      const findings = { must_fix, should_fix: [], nice_to_have: [] };
      turn.doc(
        "result.json",
        JSON.stringify({ verdict: must_fix.length ? "fail" : "pass", findings }),
      );
    },
    hydrate: () => turn.write("docs/memory/greeting.md", "It greets.\n"),
  });
