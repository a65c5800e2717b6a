"""Makes sure that the database which a claim is to be copied from is still its namespace's own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from function.api import names
from function.api.reasons import Reason
from function.claims.context import Context
from function.claims.store.ownership import shown_owner
from function.kinds.database.claim import RestoreFrom
from function.objects.paths import put
from function.rules.part import Part, Pending
from function.rules.policies import Ownership
from function.rules.verdict import Severity

SOURCE = "source"


def source_checked(
    store: Part,
    restore: RestoreFrom,
    source: str,
    location: Mapping[str, str],
    context: Context[Any],
    *,
    outlives_source: bool = False,
    unfinished: bool = False,
) -> tuple[list[Part | Pending], Part]:
    """Return a wave that looks at the source, and the store, which may be created only if that is ours.

    The name alone does not tell, since a store that is handed to another team keeps it. A copy that
    exists already needs no source, unless it is `unfinished`: the data has yet to be put into it.
    """
    type_ = store.type
    to_create = not context.must_exist and context.ownership(store.key, type_) is Ownership.UNKNOWN
    if not type_.tags or context.observing or not (to_create or unfinished):
        return [], store
    ours = context.sibling_owner(restore.storage_name)
    shown = shown_owner(type_, context.observed.get(SOURCE))
    fields = put(location, type_.tags.asked, {names.TAG_OWNER_ID: ours})
    wave: list[Part | Pending] = [Part(SOURCE, type_.as_probe(), fields, source)]
    gone = not shown and context.missing(SOURCE)
    if shown == ours or (gone and outlives_source):
        return wave, store
    if (unfinished or context.missing(store.key)) and (
        gone or (SOURCE in context.observed and context.observed[SOURCE].seen_in_cloud)
    ):
        why = "does not exist" if gone else f"does not have this namespace's {names.TAG_OWNER_ID}, {ours}"
        reason = Reason.MISSING if gone else Reason.NOT_OWNED
        wave.append(
            Pending(
                "restore", type_.as_probe(), f"spec.restoreFrom: {source} {why}", Severity.STALLED, reason
            )
        )
    return wave, replace(store, must_exist=True)
