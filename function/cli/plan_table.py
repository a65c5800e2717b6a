"""A plan as a table for each claim."""

import sys
from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from function.api import names
from function.cli.pipeline import Object
from function.cli.planning import Planned

_FATES = {
    ("data", "Retain"): Text("retained", "green"),
    ("data", "Delete"): Text("DESTROYED", "bold red"),
    ("setting", "Retain"): Text("retained", "green"),
    ("setting", "Delete"): Text("goes with the data", "red"),
}


def print_tables(plans: Iterable[Planned]) -> None:
    """Print each claim's resources, and what deleting the claim does to them."""
    # Wide, so that no terminal or pipe gets a cloud name cut short.
    console = Console(width=1000, file=sys.stdout, highlight=False)
    for index, planned in enumerate(plans):
        claim = planned.source.claim
        if index:
            console.print()
        verdict = Text("refused", "bold red") if planned.refusal else Text(planned.status["phase"], "green")
        console.print(Text.assemble((f"{claim.kind} {claim.id}", "bold"), ": ", verdict))
        if planned.status.get("inventory"):
            with console.capture() as table:
                console.print(_table(planned))
            sys.stdout.writelines(f"  {line.rstrip()}\n" for line in table.get().splitlines())


def _table(planned: Planned) -> Table:
    table = Table("WAVE", "RESOURCE", "CLOUD NAME", "ON DELETE", box=None, pad_edge=False)
    for entry in planned.status["inventory"]:
        resource = planned.resources.get(entry["key"])
        cloud_name = Text(entry.get("cloudName") or _stand_in(resource))
        table.add_row(str(entry["wave"]), Text(_title(entry, resource)), cloud_name, _fate(entry, resource))
    return table


def _title(entry: Object, resource: Object | None) -> str:
    kind: str = entry["kind"]
    if resource and kind == "Usage":
        used = resource["spec"]["of"]
        return f"Usage of {used['kind']} {used['resourceRef']['name']}"
    return f"{kind} {entry.get('name', '')}" if entry["apiVersion"] == "v1" else kind


def _stand_in(resource: Object | None) -> str:
    return "<known after apply>" if resource and "forProvider" in resource.get("spec", {}) else "-"


def _fate(entry: Object, resource: Object | None) -> Text:
    if not resource:
        return Text("(runs once)" if entry["state"] == "Completed" else "(not created)", "dim")
    lifecycle = resource["metadata"]["labels"][names.LABEL_LIFECYCLE]
    return _FATES.get((lifecycle, entry["onDelete"]), Text("deleted"))
