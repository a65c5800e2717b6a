"""Makes sure that the database which a claim is to be copied from is still its namespace's own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from function.api import names
from function.api.claims import RestoreFrom
from function.api.reasons import Reason
from function.engine.blueprint import Part, Pending, Severity
from function.engine.ownership import Ownership, shown_owner
from function.engine.paths import put
from function.engine.scope import Scope

SOURCE = "source"


def source_checked(
    store: Part,
    restore: RestoreFrom,
    source: str,
    location: Mapping[str, str],
    scope: Scope[Any],
    *,
    outlives_source: bool = False,
    unfinished: bool = False,
) -> tuple[list[Part | Pending], Part]:
    """Return a wave that looks at the source, and the store, which may be created only if that is ours.

    The name alone does not tell, since a store that is handed to another team keeps it. A copy that
    exists already needs no source, unless it is `unfinished`: the data has yet to be put into it.
    """
    kind = store.kind
    to_create = not scope.must_exist and scope.ownership(store.key, kind) is Ownership.UNKNOWN
    if not kind.tags or scope.observing or not (to_create or unfinished):
        return [], store
    ours, shown = scope.sibling_owner(restore.storage_name), shown_owner(kind, scope.observed.get(SOURCE))
    fields = put(location, kind.tags.asked, {names.TAG_OWNER_ID: ours})
    wave: list[Part | Pending] = [Part(SOURCE, kind.as_probe(), fields, source)]
    gone = not shown and scope.missing(SOURCE)
    if shown == ours or (gone and outlives_source):
        return wave, store
    if (unfinished or scope.missing(store.key)) and (
        gone or (SOURCE in scope.observed and scope.observed[SOURCE].seen_in_cloud)
    ):
        why = "does not exist" if gone else f"does not have this namespace's {names.TAG_OWNER_ID}, {ours}"
        reason = Reason.MISSING if gone else Reason.NOT_OWNED
        wave.append(
            Pending("restore", kind.as_probe(), f"spec.restoreFrom: {source} {why}", Severity.STALLED, reason)
        )
    return wave, replace(store, must_exist=True)
