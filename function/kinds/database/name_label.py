"""`databaseName` in a Cloud SQL instance's record. A GCP label holds no capitals."""

import re

from function.claims import naming


def with_capitals_marked(name: str) -> str:
    """Return a database's name as a label. It has no `-` of its own, so one can stand for a capital."""
    return naming.tag_value(re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", name))


def with_capitals(label: str) -> str:
    """Read a database's name back from its label."""
    return re.sub("-(.)", lambda marked: marked[1].upper(), label)
