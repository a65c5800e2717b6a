"""Tags as GCP labels, which hold at most 63 lower-case letters, digits, `_` and `-`."""

import re
from typing import Any

from function.api import names
from function.claims.context import Context
from function.objects.digest import digest
from function.resources.types import Tagging

# Google allows 64, and the provider adds one. It leaves alone the labels that a spec does not list.
LABELS = Tagging("labels", "effectiveLabels", room=63, replaced=False)

_MAX_LENGTH = 63
_OWN = (*names.OWNERSHIP_TAGS, names.TAG_STORAGE_NAME)


def labels(context: Context[Any]) -> dict[str, str]:
    """Return the labels of a store. Where two keys become one, the tag with less authority gives way."""

    def rank(key: str) -> tuple[bool, bool, bool, str]:
        return key not in _OWN, key not in context.environment.tags, _key(key) != key, key

    converted: dict[str, str] = {}
    for key in sorted(context.tags, key=rank):
        label = _key(key)
        converted.setdefault(
            _marked(label, key) if label in converted else label, as_label(context.tags[key])
        )
    return converted


def as_label(text: str) -> str:
    """Return text in the label alphabet. A claim's name can be read back: `_` was a dot."""
    # Never `-`, or the tag `holdfast.kind` would pass for one of Holdfast's own.
    label = re.sub(r"[^a-z0-9_-]", "_", text.lower())
    return label if len(label) <= _MAX_LENGTH and text.isascii() else _marked(label, text)


def _key(key: str) -> str:
    # A key starts with a letter, and Google and the provider write keys that start with `goog`.
    return as_label(key if re.match(r"(?!goog)[a-z]", key.lower()) else f"tag_{key}")


def _marked(label: str, original: str) -> str:
    return f"{label[: _MAX_LENGTH - 9]}_{digest(original, 8)}"
