/** The command of an agent that answers at once. */
export function instantAgent(apply: string): string[] {
  const script = String.raw`plan() { printf '# Plan: greet\n\n## Requirements\nIt MUST greet.\n\n## Tasks\n- [%s] T001 Greet\n' "$1"; }
case $DROVER_STEP in
intake) printf '# Intake: greet\n\n## Why\nTo be kind.\n\n## What Changes\n### A greeting\n\n## Assumptions\n| # | Grade | Decision | Rationale | Scores |\n|---|---|---|---|---|\n| 1 | Certain | English | The README is | S:90 R:90 A:90 D:90 |\n' > "$DROVER_DIR/intake.md";;
plan) plan " " > "$DROVER_DIR/plan.md";;
apply) ${apply}; plan x > "$DROVER_DIR/plan.md";;
review) echo '{"verdict": "pass", "findings": {"must_fix": [], "should_fix": [], "nice_to_have": []}}' > "$DROVER_DIR/result.json";;
esac
echo Done.`;
  return ["sh", "-c", script];
}
