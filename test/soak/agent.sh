# The soak's agent. Every turn that edits makes a file of its own and then tells the test, so a
# repeated turn cannot hide the loss of an earlier one's work.
set -e
prompt=$(cat)

# The cap is two turns at once, and these locks end with their holder.
exec 8> "$SCRATCH/slot-1"
flock -n 8 || { exec 8> "$SCRATCH/slot-2"; flock -w 1 8 || echo "$DROVER_RUN" >> "$SCRATCH/over-cap"; }

if [ -e "$SCRATCH/limited" ]; then
  echo "You've hit your usage limit. Try again in 1s."
  exit
fi

edit() {
  mkdir -p edits
  name=edits/$(cat /proc/sys/kernel/random/uuid)
  echo whole > "$name"
  echo "$DROVER_RUN $name" >> "$SCRATCH/edits"
  sleep 0.1
}

plan() {
  printf '# Plan\n\n## Requirements\nIt MUST.\n\n## Tasks\n- [%s] T001 Edit\n' "$1" > "$DROVER_DIR/plan.md"
}

case $DROVER_STEP in
intake)
  printf '# Intake: edit\n\n## Why\nTo soak.\n\n## What Changes\n### A file\n\n## Assumptions\n| # | Grade | Decision | Rationale | Scores |\n|---|---|---|---|---|\n| 1 | Certain | Any | None | S:90 R:90 A:90 D:90 |\n' > "$DROVER_DIR/intake.md" ;;
plan) plan " " ;;
apply) edit; plan x ;;
review) echo '{"verdict": "pass", "findings": {"must_fix": [], "should_fix": [], "nice_to_have": []}}' > "$DROVER_DIR/result.json" ;;
left | right | last) edit ;;
executor)
  case ${prompt#*<assignment>} in *'Verify: `test -e edits/goal'*) edit; echo whole > edits/goal ;; esac
  next='{"item": "Reach it", "paths": ["edits"], "verify": "test -e edits/goal"}'
  [ ! -e edits/goal ] || next=null
  echo "{\"ledger\": {\"summary\": \"Done.\", \"next\": $next}}"
  exit ;;
supervisor)
  boundary=$(echo "$prompt" | sed -n 's/.*"boundary": "\([^"]*\)".*/\1/p' | head -n 1)
  accept=${boundary:+"{\"kind\": \"accept\", \"boundary\": \"$boundary\", \"reason\": \"It is there.\"}"}
  echo "{\"directives\": {\"summary\": \"Sound.\", \"issue\": [$accept]}}"
  exit ;;
design | write | patch) cat "$SCRATCH/$DROVER_STEP.reply"; exit ;;
esac
echo Done.
