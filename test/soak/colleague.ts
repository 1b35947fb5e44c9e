import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";

/** Someone who pushes to the forge's `main`, and tells of each line as the agent does. */
export function colleagueOn(s, forge, name) {
  const dir = join(s.dir, name);
  s.gitIn(s.dir, "clone", "--quiet", forge.dir, dir);
  return (path) => {
    const line = randomUUID();
    s.gitIn(dir, "pull", "--quiet", "--ff-only");
    appendFileSync(join(dir, path), `${line}\n`);
    s.gitIn(dir, "add", path);
    s.gitIn(dir, "commit", "--quiet", "--message", "Work beside Drover");
    s.gitIn(dir, "push", "--quiet");
    appendFileSync(join(s.dir, "edits"), `${name} push 0 - ${path} ${line}\n`);
  };
}
