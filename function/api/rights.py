"""The levels of access to a store, and the rights that each one gives."""

READ, WRITE = "read", "write"
EVERY_RIGHT = frozenset({READ, WRITE})
ACCESS_LEVELS = {"Read": frozenset({READ}), "Write": frozenset({WRITE}), "ReadWrite": EVERY_RIGHT}


def rights_of(level: object) -> frozenset[str]:
    """Return a level's rights. Anything that is not a level gives none."""
    return ACCESS_LEVELS.get(str(level), frozenset())


def level_of(rights: frozenset[str]) -> str:
    """Return the level that gives exactly these rights."""
    return next(level for level, given in ACCESS_LEVELS.items() if given == rights)
