"""A Cloud SQL instance that starts as a copy of another one in its namespace."""

import re
from dataclasses import replace

from function.api import names
from function.api.gcp import Gcp
from function.api.reasons import Reason
from function.claims.blueprint import HoldError
from function.claims.context import Context
from function.kinds.database.claim import DatabaseSpec, RestoreFrom
from function.objects.paths import drop, put
from function.rules.expect import satisfied
from function.rules.part import Part
from function.rules.policies import Ownership

# `pending` until the backup is in. It is kept in the cloud, so that it outlives the claim and the cluster.
PROGRESS = f"settings.userLabels.{names.TAG_RESTORE}"


def awaits_backup(spec: DatabaseSpec, context: Context[Gcp], name: str) -> bool:
    """Say whether an instance was made for a backup that is not in. Hold a claim that would use it empty."""
    pending = context.shown("database", PROGRESS) == "pending" and not context.imported
    if pending and not (spec.restore_from and spec.restore_from.snapshot):
        raise HoldError(
            Reason.OTHER_ORIGIN,
            f"{name} was made for a backup that was never restored into it, so it is empty. "
            "Create the claim again with spec.restoreFrom.snapshot, or under another name",
        )
    return bool(pending)


def restored(part: Part, restore: RestoreFrom, source: str, context: Context[Gcp]) -> Part:
    """Have the instance start from `source`."""
    if restore.snapshot:
        return _from_backup(part, restore.snapshot, source, context)
    # A clone has its source's key.
    fields = drop(part.fields, "encryptionKeyName")
    return replace(
        part, fields={**fields, "clone": {"sourceInstanceName": source, "pointInTime": restore.time}}
    )


def _from_backup(part: Part, backup: str, source: str, context: Context[Gcp]) -> Part:
    """Create the instance, restore into it by an update, then stop asking for that for good.

    Asked to do both at once, the provider forgets a restore that failed and calls the empty instance
    ready. And whenever the request appears anew, it restores again, over whatever has been written since.
    """
    if not re.fullmatch(r"[1-9][0-9]{0,14}", backup):
        raise HoldError.of_field(
            Reason.INVALID_CLAIM,
            "spec.restoreFrom.snapshot",
            "must be the number of a backup, in quotes. "
            f"To list them, run: gcloud sql backups list --instance {source}",
        )
    request = {"backupRunId": int(backup), "instanceId": source, "project": context.cloud.project}
    fields, progress = part.fields, "done"
    if context.ownership(part.key, part.type) is not Ownership.OURS:
        progress = "pending"
    elif context.shown(part.key, PROGRESS) == "pending" and not satisfied(
        request, context.shown(part.key, "restoreBackupContext")
    ):
        fields, progress = {**fields, "restoreBackupContext": request}, "pending"
    return replace(part, fields=put(fields, PROGRESS, progress), expect={**part.expect, PROGRESS: "done"})
