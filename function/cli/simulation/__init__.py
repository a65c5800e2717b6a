"""A cluster in memory, in which the real function takes claims from nothing to Ready."""
