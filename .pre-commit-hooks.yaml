# Both always run, on the whole repository: pre-commit passes no file for a commit that only deletes.
- id: holdfast-check
  name: holdfast check
  description: Find what would go wrong when the manifests are synced.
  language: python
  entry: holdfast check .
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: holdfast-plan
  name: holdfast plan
  description: Stop a commit that would lose data.
  language: python
  # Before the first commit there is no HEAD, so it compares with nothing.
  entry: >-
    sh -c 'exec holdfast plan . "$@"
    --from "$(git rev-parse --quiet --verify HEAD || echo /dev/null)"' sh
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
