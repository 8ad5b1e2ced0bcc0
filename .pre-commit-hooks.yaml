- id: respell-scan
  name: names that survive on macOS and Windows
  description: Finds tracked names that collide, or are refused or rewritten, on macOS or Windows.
  entry: respell scan
  # pre-commit builds only a crate at the root of a repository, so `respell` must be on the PATH.
  language: system
  pass_filenames: false
  always_run: true
