- id: goldsweep
  name: goldsweep
  description: Report the findings that the staged change introduces.
  entry: goldsweep check --staged
  language: rust
  pass_filenames: false
  always_run: true
