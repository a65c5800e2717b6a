"""One module for each command of `holdfast`."""
