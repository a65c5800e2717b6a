"""Hashes that go into stored names. A change here deletes or strands cloud resources."""

import hashlib
import json
from typing import Any

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def digest(value: Any, length: int = 16) -> str:
    """Hash any JSON value."""
    return hashlib.sha256(_CANONICAL.encode(value).encode()).hexdigest()[:length]
