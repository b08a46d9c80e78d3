- id: armnorm-check
  name: armnorm check
  description: Fails if an ARM template holds languageVersion 2.0 at any depth, or breaks an ARM limit.
  entry: armnorm check
  language: python
  files: (?i)(^|/)(mainTemplate|azuredeploy)\.json$
