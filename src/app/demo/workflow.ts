export const WORKFLOW_FILE = "slugs.dot";

/** Its node names are the steps that the demo's agent knows. */
export const WORKFLOW = `digraph Slugs {
  goal="Make slugify keep accented letters readable"
  start [shape=Mdiamond]
  exit  [shape=Msquare]

  implement [prompt="Make the change, with tests.", fidelity="full:delta", thread_id=author]
  probe     [script="node --input-type=module -e 'import { slugify } from \\"./slugify.js\\"; const slug = slugify(\\"Straße\\"); console.log(slug); process.exit(slug === \\"strasse\\" ? 0 : 1)'"]
  split     [shape=component]
  test      [script="node --test --test-reporter=dot && echo all pass", goal_gate=true, retry_target=implement]
  document  [prompt="Describe slugify in README.md."]
  join      [shape=tripleoctagon]

  start -> implement -> probe
  probe -> implement [condition="outcome=failed"]
  probe -> split
  split -> test -> join
  split -> document -> join
  join -> exit
}
`;
