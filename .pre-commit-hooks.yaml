- id: armnorm-check
  name: armnorm check
  description: Fails if an ARM template holds languageVersion 2.0 at any depth, or breaks an ARM limit.
  entry: armnorm check
  language: python
  files: (?i)(^|/)(mainTemplate|azuredeploy)\.json$
- id: armnorm-bicep
  name: armnorm check --convertible
  description: Fails if a Bicep template could not be converted to plain 1.0. It needs bicep or az on the PATH.
  entry: armnorm check --convertible
  language: python
  files: (?i)(^|/)(mainTemplate|main|azuredeploy)\.bicep$
  exclude: (?i)(^|/)modules/
