- id: toolkit-build
  name: rebuild the skill index
  description: Rewrites INDEX.json and NAVIGATION.md from what is about to be committed.
  entry: toolkit build-index --staged
  language: python
  pass_filenames: false
  always_run: true # A deletion passes no file.
- id: toolkit-check
  name: skill index is current
  description: Fails if INDEX.json or NAVIGATION.md is behind what is about to be committed.
  entry: toolkit check --staged
  language: python
  pass_filenames: false
  always_run: true
- id: toolkit-lint
  name: skills have no errors
  description: Fails on errors in skills, agents and workflows.
  entry: toolkit lint
  language: python
  pass_filenames: false
  always_run: true
