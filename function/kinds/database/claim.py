"""What a DatabaseClaim says."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from function.api import limits, names
from function.api.base import IMMUTABLE, Label, Model, Name
from function.api.claims import (
    SIZE_NOTE,
    UPGRADE_NOTE,
    SecretKeyRef,
    StorageClaim,
    StorageSpec,
    Version,
    cel_rules,
)
from function.resources.irreversible import BACKUPS, UPGRADE, Levels, levels
from function.resources.versions import database_major


class RestoreFrom(Model):
    """The database of this namespace to start from, and either a time or a snapshot."""

    model_config = cel_rules(
        ("has(self.time) != has(self.snapshot)", "give exactly one of time and snapshot")
    )

    storage_name: Name = Field(description="The `storageName` of the source database.")
    time: str | None = Field(
        None,
        max_length=20,
        pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$",
        description="The moment to restore to, in UTC, such as `2026-03-01T09:30:00Z`.",
    )
    snapshot: str | None = Field(
        None,
        max_length=255,
        pattern=r"^(rds:)?[a-z0-9][a-z0-9-]*$",
        description="A snapshot of the source database.",
    )

    @field_validator("time")
    @classmethod
    def _real_time(cls, time: str) -> str:
        datetime.fromisoformat(time)
        return time

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.time is None) == (self.snapshot is None):
            raise ValueError("give exactly one of time and snapshot")
        return self


class DatabaseSpec(StorageSpec):
    """A private, encrypted SQL database with backups."""

    engine: Literal["postgres", "mysql"] = Field(
        "postgres", description="The database engine.", json_schema_extra=IMMUTABLE
    )
    version: Version = Field(
        description=f'The lowest engine version wanted, such as `"16"` or `"8.0"`. {UPGRADE_NOTE}'
    )
    size: Label = Field("small", description=SIZE_NOTE)
    storage_gb: int = Field(
        20, alias="storageGB", ge=1, le=32768, description="The least disk space. It grows by itself."
    )
    high_availability: bool = Field(False, description="Keep a standby in another zone.")
    backup_retention_days: int = Field(
        7,
        ge=1,
        le=35,
        description=f"How long backups are kept. Lowering it needs the `{names.CONFIRM_EXPIRY}` annotation.",
    )
    database_name: str = Field(
        "app",
        max_length=limits.MAX_NAME,
        pattern=r"^[A-Za-z][A-Za-z0-9_]*$",
        description="The database to create in the instance, or to use in an imported one.",
        json_schema_extra=IMMUTABLE,
    )
    password_secret_ref: SecretKeyRef | None = Field(
        None, description="Log in with the password in your own Secret instead of through the cloud."
    )
    restore_from: RestoreFrom | None = Field(
        None, description="Start as a copy of another database.", json_schema_extra=IMMUTABLE
    )

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.restore_from and self.import_name:
            raise ValueError("restoreFrom and importName exclude each other")
        return self


class DatabaseClaim(StorageClaim):
    """An RDS or Cloud SQL database that outlives its claim."""

    kind, plural, noun, name_output = "DatabaseClaim", "databaseclaims", "database", "instance"
    access_levels = ("ReadWrite",)

    spec: DatabaseSpec

    @property
    def password_ref(self) -> SecretKeyRef | None:
        """The user's own password, if the claim names one."""
        return self.spec.password_secret_ref

    @property
    def restored_from(self) -> str:
        """The database that this one starts as a copy of, and the time or snapshot."""
        restore = self.spec.restore_from
        return f"{restore.storage_name} {restore.time or restore.snapshot}" if restore else ""


def claimed_levels(claim: DatabaseClaim) -> Levels:
    """Return the backup retention and the major version that a claim asks for."""
    return levels({BACKUPS: claim.spec.backup_retention_days, UPGRADE: database_major(claim.spec.version)})
