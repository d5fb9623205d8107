# Hooks for pre-commit; docs/review.md shows how to use them. They run the `opgen` on PATH, which is
# the one that the build runs. `language: rust` cannot install from a workspace with no root package.
# They always run, since pre-commit does not count a deleted file as a changed one.
- id: opgen-check
  name: opgen check
  description: Report mistakes in the op specs.
  entry: opgen check
  args: [op_plugin/config]
  language: system
  pass_filenames: false
  always_run: true

- id: opgen-generate-check
  name: opgen generate --check
  description: Fail if committed output is stale.
  entry: opgen generate --check
  args: [op_plugin/config]
  language: system
  pass_filenames: false
  always_run: true

- id: opgen-diff
  name: opgen diff
  description: Fail if the commit breaks an op's callers.
  entry: opgen diff
  args: ["HEAD:op_plugin/config", op_plugin/config]
  language: system
  pass_filenames: false
  always_run: true
