"""One folder for each kind of claim. `registry` has them all, and everything else is derived from it."""
