const counted = (counts) =>
  Object.entries(counts)
    .map(([what, count]) => `${what}: ${count}`)
    .join("; ");

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

function adoptions(all) {
  const sorted = all.toSorted((a, b) => a - b);
  if (sorted.length === 0) return "Not measured";
  return `${seconds(sorted[sorted.length >> 1])} at the median of ${sorted.length}, and ${seconds(sorted.at(-1))} at most. It leaves a run alone for 2 s after its last event`;
}

/** The table in docs/reliability.md. */
export function tableOf(figures, faults) {
  const count = (...names) => names.map((name) => faults[name].length).join(" and ");
  const quarters = [1, 2, 3, 4].map(
    (part) => figures.usage[Math.ceil((figures.usage.length * part) / 4) - 1],
  );
  const each = (field) => quarters.map((it) => it[field]).join(", ");
  const rows = [
    ["Time", `${(figures.ms / 60_000).toFixed(1)} minutes`],
    ["Runs", `${figures.runs}, of which ${figures.onTemporal} were on Temporal`],
    ["Work", counted(figures.kinds)],
    ["Kills", counted(figures.kills)],
    ["Other faults", counted(figures.weather)],
    ["What the runs met", counted(figures.met)],
    [`Lost edits, and edits that landed twice, of ${figures.edits}`, count("lost", "twice")],
    ["Turns that went with a killed worker, and were done again", figures.redone],
    ["Edits on `main` that nobody approved", count("unapproved")],
    [
      `Duplicate pull requests, and merges, of ${figures.merges}`,
      `${count("duplicatePulls")} and ${faults.unorderedMerges.reduce((a, b) => a + b, 0)}`,
    ],
    [
      `Panes with a wrong or repeated key, or a death not told once, of ${figures.panes}`,
      count("panes"),
    ],
    [
      "Differences in the user's repositories, before `clean` and after",
      count("harm", "uncleaned"),
    ],
    ["Stray processes, and worktrees", count("processes", "worktrees")],
    [
      "Runs that could not be finished, and turns over the cap on agents",
      count("stuck", "overCap"),
    ],
    ["From a kill until an operator moves the run on", adoptions(figures.adoptionsMs)],
    [
      "The spared operator at each quarter",
      `${each("megabytes")} MB; ${each("handles")} open files`,
    ],
  ];
  return ["| | |", "|---|---|", ...rows.map((row) => `| ${row.join(" | ")} |`)].join("\n");
}
