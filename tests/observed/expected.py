"""The verdict that each of the real provider's objects must get, decided from the rules in the manual."""

from dataclasses import dataclass

UNKNOWN = ("Observe", "Create")
OURS = ("Observe", "Update")
ARMED = ("Observe", "Create", "Update", "Delete")
OBSERVE = ("Observe",)


@dataclass(frozen=True)
class Expected:
    """A part's state at first and after the grace period, and the claim's reason and words for it."""

    state: str
    later: str
    reason: str | None = None
    words: str = ""
    # For a store: what the provider may do to it next, and whether it counts as ours.
    policies: tuple | None = None
    # Why no claim asks for what this object asks for. It is then judged against its own spec.
    unlike_any_claim: str = ""


def ready(policies=None, unlike_any_claim=""):
    return Expected("Ready", "Ready", policies=policies, unlike_any_claim=unlike_any_claim)


def waiting(words, policies=None):
    return Expected("Waiting", "Waiting", None, words, policies)


def failing(reason, words, policies=None):
    return Expected("Retrying", "Stalled", reason, words, policies)


def stalled(reason, words, policies=None):
    return Expected("Stalled", "Stalled", reason, words, policies)


MISSING = failing("Missing", "missing or unreadable", OURS)
UNTAGGED = failing("NotOwned", "tag it holdfast-owner-id=", OBSERVE)
FOREIGN = stalled("NotOwned", "belongs to owner id ffffffffffff", OBSERVE)
DENIED = failing("ProviderError", "api error AccessDenied", UNKNOWN)
# Shown to be ours, so Update is being given in place of Create, and that has yet to be stored.
JUST_OURS = waiting("is being updated", OURS)
ONE_RULE = ready(unlike_any_claim="Holdfast writes a rule for each expiry")

EXPECTED = {
    "s3-bucket.settled": ready(OURS),
    "s3-bucket.updated": ready(OURS),
    "s3-bucket.recovered": ready(OURS),
    # The removed tag is still in atProvider, whose maps never lose keys.
    "s3-bucket.tag-removed": ready(OURS),
    "s3-bucket.armed": ready(ARMED),
    "s3-bucket.created": JUST_OURS,
    "s3-bucket.adopted": JUST_OURS,
    "s3-bucket.just-edited": waiting("has not seen yet", OURS),
    "s3-bucket.create-failed": DENIED,
    "s3-bucket.forbidden": DENIED,
    "s3-bucket.update-failed": failing("ProviderError", "StatusCode: 403", OURS),
    "s3-bucket.paused": failing("Paused", "crossplane.io/paused", OURS),
    "s3-bucket.deleting": failing("StuckDeleting", "is being deleted", OBSERVE),
    "s3-bucket.delete-failed": failing("StuckDeleting", "BucketNotEmpty", OBSERVE),
    # Ready=True on all three, and the provider speaks of a replacement.
    "s3-bucket.vanished": MISSING,
    "s3-bucket.read-denied": MISSING,
    "s3-bucket.read-flaky": MISSING,
    "s3-bucket.observe-absent": failing("Missing", "missing or unreadable", OBSERVE),
    "s3-bucket.observe-only": UNTAGGED,
    "s3-bucket.foreign": FOREIGN,
    "s3-bucket.foreign-observe": FOREIGN,
    "s3-bucket.foreign-no-owner-tag": UNTAGGED,
    "s3-bucket.foreign-untagged": UNTAGGED,
    # It has external-create-succeeded, which proves nothing.
    "s3-bucket.foreign-after-failed-create": UNTAGGED,
    "s3-encryption.settled": ready(),
    "s3-encryption.settled-unseeded": ready(),
    "s3-encryption.settled-over-aws-defaults": ready(),
    "s3-encryption.kms": ready(),
    "s3-encryption.back-to-aes": ready(),
    "s3-encryption.ssec-stated": ready(),
    # The provider rewrites this one for ever, and nothing in it shows that. Holdfast states SSE-C.
    "s3-encryption.ssec-omitted": ready(),
    "s3-lifecycle.settled": ready(),
    "s3-lifecycle.settled-unseeded": ready(),
    "s3-lifecycle.settled-over-aws-defaults": ready(),
    "s3-lifecycle.updated": ready(),
    "s3-lifecycle.rule-removed": ready(unlike_any_claim="it expires old versions but keeps their markers"),
    "s3-lifecycle.adopting": waiting("is not ready yet"),
    "s3-lifecycle.empty-rules": failing("ProviderError", "missing required field"),
    "s3-lifecycle.one-rule": ONE_RULE,
    "s3-lifecycle.one-rule-expiry-removed": ONE_RULE,
    "s3-lifecycle.days-to-marker": ONE_RULE,
    "s3-lifecycle.marker-to-days": ONE_RULE,
    "s3-lifecycle.empty-filter": ONE_RULE,
    "s3-lifecycle.no-filter": ONE_RULE,
    "s3-ownership-controls.settled": ready(),
    "s3-ownership-controls.settled-unseeded": ready(),
    "s3-ownership-controls.settled-over-aws-defaults": ready(),
    "s3-ownership-controls.updated": ready(unlike_any_claim="Holdfast always turns ACLs off"),
    "s3-policy.settled": ready(),
    "s3-policy.settled-unseeded": ready(),
    "s3-policy.settled-over-aws-defaults": ready(),
    "s3-policy.updated": ready(unlike_any_claim="its statement has another Sid"),
    "s3-policy.equivalent-edit": ready(unlike_any_claim="its statement has another Sid"),
    "s3-public-access-block.settled": ready(),
    "s3-public-access-block.settled-unseeded": ready(),
    "s3-public-access-block.settled-over-aws-defaults": ready(),
    "s3-public-access-block.updated": ready(unlike_any_claim="Holdfast always blocks public policies"),
    "s3-public-access-block.first-read-lost": waiting("is not ready yet"),
    "s3-versioning.settled": ready(),
    "s3-versioning.settled-unseeded": ready(),
    "s3-versioning.settled-over-aws-defaults": ready(),
    "s3-versioning.suspended": ready(),
    "s3-versioning.suspended-from-new": ready(),
    "s3-versioning.re-enabled": ready(),
    "s3-versioning.disabled-refused": failing("ProviderError", "cannot be updated from 'Suspended'"),
    "iam-role.settled": ready(),
    "iam-role.updated": ready(),
    "iam-role.with-grants": ready(),
    "iam-role.cloud-normalised": ready(),
    "iam-role-policy.settled": ready(unlike_any_claim="it allows fewer actions than a read grant"),
    "iam-role-policy-attachment.settled": ready(),
    "elasticache-user.settled": ready(OURS),
    "elasticache-user-group.settled": ready(OURS),
    "elasticache-replication-group.settled": ready(OURS),
    "elasticache-replication-group.ha": ready(OURS),
    "elasticache-replication-group.vanished": MISSING,
    # A version below the cloud's is never an error: Holdfast stops sending it, which ends the refusal.
    "elasticache-replication-group.cloud-version-newer": failing(
        "ReplacementRefused", "engine_version", OURS
    ),
    "rds-instance.settled": ready(OURS),
    "rds-instance.updated": ready(OURS),
    "rds-instance.password": ready(OURS),
    "rds-instance.minor-version": ready(OURS),
    "rds-instance.storage-autoscaled": ready(OURS),
    # It waits for the maintenance window, which is reported and does not block.
    "rds-instance.change-pending": ready(OURS),
    "rds-instance.armed": ready(ARMED),
    "rds-instance.creating": waiting("Creating", UNKNOWN),
    "rds-instance.created": JUST_OURS,
    "rds-instance.adopted": JUST_OURS,
    # Every condition is True and current. Only atProvider says that the update has not finished.
    "rds-instance.updating": waiting("db.t4g.micro -> db.t4g.medium", OURS),
    "rds-instance.stopped": failing("NotServing", "stopped", OURS),
    "rds-instance.foreign": UNTAGGED,
    "rds-instance.vanished": MISSING,
    "rds-instance.replacement-refused": stalled("ReplacementRefused", "db_name", OURS),
}
