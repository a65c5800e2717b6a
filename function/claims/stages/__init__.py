"""The steps that `compose` runs, in the order that docs/architecture.md lists."""
