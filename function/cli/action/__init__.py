"""What the GitHub Action in action.yml runs. It calls `check` and `plan` as a user would."""
