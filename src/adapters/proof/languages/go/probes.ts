import type { Node } from "../node.ts";
import type { ProbeRules } from "../probes.ts";
import { insert } from "../splice.ts";

const packageOf = (root: Node): Node | undefined =>
  root.parts.find(({ type }) => type === "package_clause");

export const probes: ProbeRules = {
  canProbe: ({ parent, isNamed, isComment }) =>
    parent?.type === "statement_list" && isNamed && !isComment,

  splices: (_root, probes) =>
    probes.map(({ id, node }) => insert(node.start, `droverRan("${id}"); `)),

  // A package's tests start in its folder. Its own names may be those of the imports, so they get others.
  beside: (root, { folder, counts = false }) => ({
    // Only tests count, and a folder may have two packages of those.
    name: counts ? `drover_${packageOf(root)?.parts[0]?.text}_test.go` : "drover_probes.go",
    text: `${packageOf(root)?.text}

import (
	droverOS "os"
	droverSync "sync"
)

var droverSeen droverSync.Map
var droverFolder, _ = droverOS.Getwd()

func droverRan(id string) {
	if _, seen := droverSeen.LoadOrStore(id, true); seen && ${!counts} {
		return
	}
	flags := droverOS.O_WRONLY | droverOS.O_CREATE | droverOS.O_APPEND
	if file, err := droverOS.OpenFile(${JSON.stringify(`${folder}/`)}+id, flags, 0600); err == nil {
		file.WriteString(droverFolder + "\\n")
		file.Close()
	}
}
`,
  }),
};
