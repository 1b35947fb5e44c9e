# The soak's agent. Every turn that edits writes a line of its own and then tells the test, so a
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
if rm "$SCRATCH/overloaded" 2> /dev/null; then
  echo "$DROVER_RUN" >> "$SCRATCH/unanswered"
  echo "API Error: 529 Overloaded"
  exit
fi

# Adds a line that no other turn writes. Every change "to the list" adds it at the same place.
edit() {
  line=$(cat /proc/sys/kernel/random/uuid)
  request=${prompt#*<request>}
  case ${request%%</request>*} in
  *"to the list"*) path=list.txt ;;
  *) mkdir -p edits; path=edits/$line ;;
  esac
  echo "$line" >> "$path"
  case $PWD in *-attempt-?) attempt=${PWD##*-} ;; *) attempt=0 ;; esac
  echo "$DROVER_RUN $DROVER_STEP $attempt ${WORKER:--} $path $line" >> "$SCRATCH/edits"
  sleep 0.1
}

resolve() {
  sed -i '/^[<=>]\{7\}/d' list.txt
  echo "$DROVER_RUN" >> "$SCRATCH/resolved"
}

plan() {
  printf '# Plan\n\n## Requirements\nIt MUST.\n\n## Tasks\n- [%s] T001 Edit\n' "$1" > "$DROVER_DIR/plan.md"
}

case $DROVER_STEP in
intake)
  printf '# Intake: edit\n\n## Why\nTo soak.\n\n## What Changes\n### A file\n\n## Assumptions\n| # | Grade | Decision | Rationale | Scores |\n|---|---|---|---|---|\n| 1 | Certain | Any | None | S:90 R:90 A:90 D:90 |\n' > "$DROVER_DIR/intake.md" ;;
plan) plan " " ;;
apply | apply-?)
  if grep -q '^<<<<<<<' list.txt; then resolve; else edit; fi
  plan x ;;
choose) echo '{"winner": 2, "reason": "It is later."}' > "$DROVER_DIR/choice.json" ;;
breakdown)
  echo '{"changes": [{"key": "a", "request": "Add a to the list", "after": []}, {"key": "b", "request": "Add b to the list", "after": []}, {"key": "c", "request": "Add c", "after": ["a"]}]}' > "$DROVER_DIR/breakdown.json" ;;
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
