# drover loop start examples/migration.loop.yaml
goal: Move every endpoint from the old router to the new one, with no change in behaviour.

rows:
  suite: npm test
  migrated: "! git grep -q oldRouter -- src"

discover: git grep -n "TODO(migrate)" -- src

owner_only:
  schema:
    paths: [db/migrations]
    evidence: npm run test:rollback

context:
  routing: Before moving an endpoint, read docs/routing.md.

edges:
  risks: state

nodes:
  supervisor:
    activation: { every: 20m }
    reads: [ledger, directives, owner, diff, risks]
  security:
    prompt: List the endpoints in this diff that have lost an authentication or permission check.
    model: strong
    activation: { every: 30m }
    reads: [ledger, diff]
    writes: [risks]
    authority: advise
    stop: closed
