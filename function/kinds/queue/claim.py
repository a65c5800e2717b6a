"""What a QueueClaim says."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from function.api import limits, names
from function.api.base import IMMUTABLE
from function.api.claims import Share, StorageClaim, StorageSpec, check_once
from function.api.reasons import Reason
from function.claims.blueprint import HoldError
from function.resources.irreversible import Irreversible, Levels, shorter

DAY = 86400

MESSAGES = Irreversible(
    "messages",
    names.CONFIRM_EXPIRY,
    Reason.EXPIRY_NOT_CONFIRMED,
    "a retention of {} days deletes the messages that are already older than that",
    shorter,
)


class QueueShare(Share):
    """Consent for another namespace's identities to use a queue."""

    level: Literal["Read", "Write", "ReadWrite"] = Field(description="The most it may ask for.")


class QueueSpec(StorageSpec):
    """An encrypted message queue."""

    import_name: Annotated[str, Field(max_length=222, pattern=r"^[A-Za-z0-9_][A-Za-z0-9._-]*$")] | None = (
        Field(
            None,
            description="The name of an existing SQS queue or Pub/Sub subscription to use. It is never "
            f"created. It must carry this claim's `{names.TAG_OWNER_ID}` tag, "
            "and so must a subscription's topic.",
            json_schema_extra=IMMUTABLE,
        )
    )
    retention_days: int = Field(
        4,
        ge=1,
        le=31,
        description="How long a message waits before it is deleted; at most 14 on AWS. Lowering it needs the "
        f"`{names.CONFIRM_EXPIRY}` annotation.",
    )
    visibility_timeout_seconds: int = Field(
        30,
        ge=0,
        le=43200,
        description="How long a receiver has before a message is delivered again; 10 to 600 on GCP.",
    )
    ordered: bool = Field(
        False,
        description="Deliver the messages of a group or ordering key in the order in which they were sent.",
        json_schema_extra=IMMUTABLE,
    )
    dead_letter_after: Annotated[int, Field(ge=1, le=1000)] | None = Field(
        None,
        description="Move a message to a dead-letter queue after this many deliveries; 5 to 100 on GCP. "
        "That queue is retained like the claim's own, and stays if this field is removed.",
    )
    unmanaged: list[Literal["policy"]] = Field(
        [], max_length=1, description="Settings of an imported SQS queue that Holdfast leaves alone."
    )
    share_with: list[QueueShare] = Field(
        [], max_length=limits.MAX_SHARES, description="Other namespaces that may use this queue."
    )

    @field_validator("import_name", mode="before")
    @classmethod
    def _bare_name(cls, name: object) -> object:
        if isinstance(name, str) and re.search("[/:]", name):
            raise ValueError("must be the name alone: the last part of the URL, ARN or path")
        return name

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.unmanaged and not self.import_name:
            raise ValueError("unmanaged needs importName")
        if self.dead_letter_after and self.import_name:
            raise ValueError(
                "remove deadLetterAfter: an imported queue keeps the dead-letter queue that it has"
            )
        check_once("shareWith", [share.namespace for share in self.share_with])
        return self


class QueueClaim(StorageClaim):
    """An SQS queue, or a Pub/Sub topic with one subscription, that outlives its claim."""

    kind, plural, noun, name_output = "QueueClaim", "queueclaims", "queue", "queue"
    access_levels = ("Read", "Write", "ReadWrite")

    spec: QueueSpec


def claimed_levels(claim: QueueClaim) -> Levels:
    """Return the retention that a claim asks for."""
    return {MESSAGES: claim.spec.retention_days}


def retention_level(seconds: object) -> Levels:
    """Return a queue's retention. Part of a day counts as a whole one: cutting it off must be confirmed."""
    return {MESSAGES: -(-seconds // DAY)} if isinstance(seconds, int) and seconds else {}


def check_range(field: str, value: int | None, least: int, most: int, service: str) -> None:
    """Hold a claim that asks for more or less than its cloud takes."""
    if value is not None and not least <= value <= most:
        raise HoldError.of_field(
            Reason.INVALID_CLAIM, f"spec.{field}", f"is {value}, but {service} takes {least} to {most}"
        )
