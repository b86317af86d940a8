# yaml-language-server: $schema=dist/spx.config.schema.json
tree:
  root: test
  nodes: folders
tests:
  # They drive git, browsers and agent clients, which cannot be observed.
  always_run: test/
