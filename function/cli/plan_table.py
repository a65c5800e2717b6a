"""A plan as a table for each claim."""

from collections.abc import Iterable, Iterator

import click
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from function.api import names
from function.cli.output import printable
from function.cli.planning import UNKNOWN, Planned
from function.cli.simulation.pipeline import Object

_BOLD, _DIM, _GREEN, _RED, _BOLD_RED = map(Style.parse, ("bold", "dim", "green", "red", "bold red"))
_HEADER = [Segment(title, _BOLD) for title in ("WAVE", "RESOURCE", "CLOUD NAME", "ON DELETE")]
_FATES = {
    ("data", "Retain"): Segment("retained", _GREEN),
    ("data", "Delete"): Segment("DESTROYED", _BOLD_RED),
    ("setting", "Retain"): Segment("retained", _GREEN),
    ("setting", "Delete"): Segment("goes with the data", _RED),
}


def print_tables(plans: Iterable[Planned]) -> None:
    """Print each claim's resources, and what deleting the claim does to them."""
    console = Console()
    for index, planned in enumerate(plans):
        gap = [Segment.line()] if index else []
        # Captured, because rich itself exits 1 on a closed pipe.
        with console.capture() as captured:
            # Not cropped, so that no terminal or pipe gets a cloud name cut short.
            console.print(Segments([*gap, *_claim(planned)]), crop=False)
        click.echo(captured.get(), nl=False, color=True)


def _claim(planned: Planned) -> Iterator[Segment]:
    claim, status, resources = planned.source.claim, planned.status, planned.resources
    yield Segment(printable(f"{claim.kind} {claim.id}"), _BOLD)
    yield Segment(": ")
    yield Segment("refused", _BOLD_RED) if planned.refusal else Segment(status["phase"], _GREEN)
    yield Segment.line()
    if rows := [_row(entry, resources.get(entry["key"])) for entry in status.get("inventory", ())]:
        yield from _aligned([_HEADER, *rows])


def _row(entry: Object, resource: Object | None) -> list[Segment]:
    texts = (str(entry["wave"]), _title(entry, resource), entry.get("cloudName") or _stand_in(resource))
    return [*(Segment(printable(text)) for text in texts), _fate(entry, resource)]


def _aligned(rows: list[list[Segment]]) -> Iterator[Segment]:
    """Lay out columns. A `rich.table.Table` for each claim would add 6 ms a claim to the plan."""
    widths = [max(cell.cell_length for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        padding = 0
        for cell, width in zip(row, widths, strict=True):
            yield Segment(" " * (padding + 2))
            yield cell
            padding = width - cell.cell_length
        yield Segment.line()


def _title(entry: Object, resource: Object | None) -> str:
    kind: str = entry["kind"]
    if resource and kind == "Usage":
        used = resource["spec"]["of"]
        return f"Usage of {used['kind']} {used['resourceRef']['name']}"
    return f"{kind} {entry.get('name', '')}" if entry["apiVersion"] == "v1" else kind


def _stand_in(resource: Object | None) -> str:
    return UNKNOWN if resource and "forProvider" in resource.get("spec", {}) else "-"


def _fate(entry: Object, resource: Object | None) -> Segment:
    if not resource:
        return Segment("(runs once)" if entry["state"] == "Completed" else "(not created)", _DIM)
    lifecycle = resource["metadata"]["labels"][names.LABEL_LIFECYCLE]
    return _FATES.get((lifecycle, entry["onDelete"]), Segment("deleted"))
