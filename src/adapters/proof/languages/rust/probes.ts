import type { Node } from "../node.ts";
import type { ProbeRules } from "../probes.ts";
import { insert } from "../splice.ts";
import { attributesOf } from "./tests.ts";

const isListed = ({ type, parent, isNamed, isComment }: Node): boolean =>
  parent?.type === "block" && isNamed && !isComment && !/_item$|^label$/.test(type);

const isArm = ({ type, field, parent }: Node): boolean =>
  parent?.type === "match_arm" && field === "value" && type !== "block";

/** The compiler works these out itself, and can write no file. */
const isConstant = (node: Node): boolean =>
  /^(const_item|static_item|const_block)$/.test(node.type) ||
  (node.type === "function_item" &&
    node.parts.some(({ type, text }) => type === "function_modifiers" && text.includes("const")));

/** It brings in `std` itself, for a crate that does without. */
const call = (file: string): string =>
  `#[allow(unused, unused_extern_crates, unused_qualifications)] let () = { extern crate std; static RAN: std::sync::Once = std::sync::Once::new(); RAN.call_once(|| { let _ = std::fs::write(${JSON.stringify(file)}, "\\n"); }) }; `;

const countingCall = (file: string): string =>
  `let _ = std::fs::OpenOptions::new().create(true).append(true).open(${JSON.stringify(file)}).map(|mut it| std::io::Write::write_all(&mut it, b"\\n")); `;

export const probes: ProbeRules = {
  canProbe: (node) => (isListed(node) || isArm(node)) && !node.closest(isConstant),

  splices: (_root, probes, { folder, counts }) =>
    probes.flatMap(({ id, node }) => {
      const ran = (counts ? countingCall : call)(`${folder}/${id}`);
      if (isListed(node)) return insert((attributesOf(node)[0] ?? node).start, ran);
      return [insert(node.start, `{ ${ran}`), insert(node.end, " }")];
    }),
};
