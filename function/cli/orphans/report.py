"""Orphans as a table, or as claims to apply."""

import sys
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from function.api import names
from function.cli.orphans.adoption import Adoption
from function.cli.output import printable
from function.cli.yaml_text import dump

_HEADINGS = ("KIND", "CLOUD NAME", "OWNER", "ENVIRONMENT", "LAST CLAIM", "NOTE")
_PREAMBLE = (
    "These claims only observe, because a listing does not show a store's settings.",
    "Edit each until its status.wouldChange lists only what you want, then set management: Full.",
)


def table(adoptions: Sequence[Adoption]) -> str:
    """Return one line for each orphan."""
    orphans = Table(*_HEADINGS, box=None, pad_edge=False)
    for each in adoptions:
        orphans.add_row(*map(Text, _row(each)))
    # No limit on the width, so that no cloud name is wrapped or cut short.
    lines = Console(width=sys.maxsize).render_lines(orphans, pad=False)
    return "".join("".join(segment.text for segment in line).rstrip() + "\n" for line in lines)


def claims(adoptions: Sequence[Adoption]) -> str:
    """Return the adopting claims, with what they cannot say as comments."""
    lines = _comments(_PREAMBLE)
    for each in adoptions:
        store = each.orphan.store
        lines += "---\n" if each.claim else "\n"
        title = store.address if each.claim else f"No claim for {store.address}"
        lines += _comments([f"{title}: {each.obstacle}" if each.obstacle else title, *each.advice])
        if each.claim:
            lines += dump([each.claim], sort_keys=False).removeprefix("---\n")
    return lines


def _row(adoption: Adoption) -> tuple[str, ...]:
    store = adoption.orphan.store
    claim = store.name_in(names.TAG_CLAIM)
    tags = (store.tags.get(tag) for tag in (names.TAG_OWNER, names.TAG_ENVIRONMENT))
    cells = (store.kind, store.name, *tags, claim and f"{store.namespace}/{claim}")
    return (*(printable(cell or "-") for cell in cells), printable(adoption.obstacle))


def _comments(lines: Sequence[str]) -> str:
    return "".join(f"# {printable(line)}\n" for line in lines)


FORMATS = {"table": table, "yaml": claims}
