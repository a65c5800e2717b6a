"""A comparison as text for a terminal, Markdown for a pull request and JSON for programs."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from function.cli.diff import Comparison
from function.cli.diff.changes import Action, Change, Edit

_GRAVE = (Action.DESTROY, Action.RETAIN, Action.REFUSED)


def as_text(comparison: Comparison) -> str:
    lines = []
    for change in comparison.changes:
        action = change.action.upper() if change.action in _GRAVE else change.action
        lines.append(f"{action:8} {_one_line(f'{change.document.kind} {change.id}')}")
        lines += [f"{'':11}{_one_line(detail)}" for detail in _details(change)]
    return "\n".join([*lines, *([""] if lines else []), *_summary(comparison)])


def as_markdown(comparison: Comparison) -> str:
    lines = ["### Holdfast plan", "", *(f"{_escaped(line)}\n" for line in _summary(comparison))]
    if comparison.changes:
        lines += ["| Action | Object | Details |", "|---|---|---|"]
    for change in comparison.changes:
        action = f"**{change.action}**" if change.action in _GRAVE else change.action
        details = "<br>".join(map(_escaped, _details(change)))
        lines.append(f"| {action} | {_escaped(f'{change.document.kind} {change.id}')} | {details} |")
    return "\n".join(lines).rstrip()


def as_json(comparison: Comparison) -> str:
    counts = Counter(change.action for change in comparison.changes)
    report = {
        "summary": {action: counts[action] for action in Action},
        "losesData": any(change.loses_data for change in comparison.changes),
        "unseenEnvironments": comparison.unseen,
        "changes": [_entry(change) for change in comparison.changes],
    }
    return json.dumps(report, indent=2)


FORMATS: dict[str, Callable[[Comparison], str]] = {"table": as_text, "markdown": as_markdown, "json": as_json}


def _entry(change: Change) -> dict[str, Any]:
    return {
        "action": change.action,
        "kind": change.document.kind,
        "namespace": change.namespace,
        "name": change.document.name,
        "file": change.document.file,
        "line": change.document.line,
        "losesData": change.loses_data,
        "fields": [edit._asdict() for edit in change.edits],
        "resources": [part._asdict() for part in change.parts],
        "notes": change.notes,
    } | ({} if change.claims is None else {"claims": change.claims})


def _details(change: Change) -> Iterator[str]:
    yield from map(_edit, change.edits)
    for action in (Action.CREATE, Action.UPDATE, Action.DELETE):
        if kinds := Counter(part.kind for part in change.parts if part.action is action):
            yield f"{action}s " + ", ".join(kind if n == 1 else f"{n} {kind}" for kind, n in kinds.items())
    yield from change.notes


def _edit(edit: Edit) -> str:
    old, new = (json.dumps(value, ensure_ascii=False) for value in (edit.old, edit.new))
    if edit.old is None:
        return f"{edit.field}: adds {new}"
    return f"{edit.field}: removes {old}" if edit.new is None else f"{edit.field}: {old} → {new}"


def _summary(comparison: Comparison) -> Iterator[str]:
    counts = Counter(change.action for change in comparison.changes)
    words = [
        f"{n} {action}" if action is Action.REFUSED else f"{n} to {action}" for action, n in counts.items()
    ]
    yield f"Plan: {', '.join(words)}." if words else "No changes to claims or environments."
    if any(change.loses_data for change in comparison.changes):
        yield "Data would be destroyed, left behind or changed for good."
    if comparison.unseen:
        yield (
            f"Neither tree has the environment {', '.join(comparison.unseen)}: "
            "its claims were compared as written, and it may refuse more."
        )


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _escaped(text: str) -> str:
    """Keep names and values from becoming links, emphasis, HTML or further table cells."""
    return re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", _one_line(text))
