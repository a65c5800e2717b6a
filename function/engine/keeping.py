"""What Holdfast does not set, it does not change.

A provider resets many a field that a spec leaves out, and removes the tags that it does not list. It
leaves alone whatever stands in `initProvider` only. Those values count at creation, so they are added
once the resource exists.
"""

from dataclasses import replace
from typing import Any

from function.engine import clock
from function.engine.blueprint import Part, Tagging
from function.engine.observed import Observed
from function.engine.paths import dig, mapping, put

# The provider removes a new tag in the very pass in which it first shows it. So the tag is asked for this
# long, which puts it back, and only then left to whoever added it.
RESTORING_SECONDS = 600
_NOT_THEIRS = ("holdfast-", "crossplane-", "aws:")
_LONG_AGO = clock.stamp(0)


def keeping(part: Part, observed: Observed | None, now: float) -> Part:
    """Return a part that changes nothing else of the resource that `observed` shows."""
    if not observed or not observed.seen_in_cloud:
        return part
    unset = {
        field: value
        for field, placeholder in part.kind.resets.items()
        if field not in part.fields and (value := _present(observed.shown(field), placeholder)) is not None
    }
    if unset:
        part = replace(part, left_alone={**unset, **part.left_alone})
    tagging = part.kind.tags
    return _with_their_tags(part, tagging, observed, now) if tagging and tagging.replaced else part


def is_restoring_tags(part: Part, now: float) -> bool:
    """Say whether the passing of time alone will change this part."""
    return any(
        clock.age(since, now) < RESTORING_SECONDS for since in part.notes.get("their_tags", {}).values()
    )


def _present(shown: Any, placeholder: Any) -> Any:
    """Repeat a plain value. A block that the cloud shows can have fields that no spec may."""
    if isinstance(shown, list):
        return shown if shown and not isinstance(shown[0], dict) else placeholder
    return placeholder if isinstance(shown, dict) or shown in (None, "") else shown


def _with_their_tags(part: Part, tagging: Tagging, observed: Observed, now: float) -> Part:
    ours, notes = mapping(dig(part.fields, tagging.asked)), observed.notes
    asked = mapping(observed.asked(tagging.asked)) if observed.written else {}
    shown = mapping(observed.shown(tagging.shown))
    others = sorted(key for key in (shown | asked).keys() - ours.keys() if not key.startswith(_NOT_THEIRS))
    known = notes.their_tags or {}
    # `atProvider` never loses a key, so a tag of ours that was removed would pass for somebody else's.
    removed = [key for key in others if key in notes.removed_tags or (key in asked and key not in known)]
    # For the same reason, nothing is put back that is older than these notes.
    first_seen = _LONG_AGO if observed.written and notes.their_tags is None else clock.stamp(now)
    theirs = {key: known.get(key, first_seen) for key in others if key not in removed}

    sent, left = {}, {}
    for key, since in theirs.items():
        value = asked.get(key, shown.get(key))
        # Nothing inside a block can be left alone. An empty value makes the provider write for ever.
        if "." in tagging.asked or (value and clock.age(since, now) < RESTORING_SECONDS):
            sent[key] = value
        else:
            left[key] = shown.get(key, value)
    return replace(
        part,
        fields=put(part.fields, tagging.asked, ours | sent) if sent else part.fields,
        left_alone={**part.left_alone, tagging.asked: left} if left else part.left_alone,
        notes={**part.notes, "their_tags": theirs, "removed_tags": removed},
    )
