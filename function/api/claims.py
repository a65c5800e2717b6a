"""The four claims that application teams write."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from function.api import limits, names
from function.api.base import IMMUTABLE, Label, LongName, Model, Name, Tags, Team
from function.api.errors import InvalidError, Problem, suggest, validate

# API version, kind, name and namespace.
Reference = tuple[str, str, str, str]
Level = Literal["Read", "ReadWrite"]
Version = Annotated[str, Field(max_length=16, pattern=r"^[0-9]+(\.[0-9]+){0,2}$")]
Days = Annotated[int, Field(ge=1, le=36500)]


def _rules(*rules: tuple[str, str]) -> ConfigDict:
    """Have the API server refuse at once what a model's validator would refuse later."""
    cel: list[Any] = [{"rule": rule, "message": message} for rule, message in rules]
    return ConfigDict(json_schema_extra={"x-kubernetes-validations": cel})


def _once(field: str, entries: list[str]) -> None:
    if repeated := next((entry for entry in entries if entries.count(entry) > 1), None):
        raise ValueError(f"{field} lists {repeated} twice")


class Metadata(Model):
    """The parts of a claim's metadata that Holdfast reads."""

    model_config = ConfigDict(extra="ignore")

    name: Name
    namespace: Label = "default"
    uid: str = ""
    annotations: dict[str, str] = {}


class Spec(Model):
    """What every claim says."""

    owner: Team = Field(description="The team that answers for this claim. Becomes the `owner` tag.")
    environment: LongName = Field(
        names.DEFAULT_ENVIRONMENT,
        description="The EnvironmentConfig that gives the cloud account and region.",
        json_schema_extra=IMMUTABLE,
    )
    tags: Tags = Field({}, description="Extra cloud tags. The environment's tags win over these.")


class StorageSpec(Spec):
    """What every claim that holds data says."""

    deletion_policy: Literal["Retain", "Delete"] = Field(
        "Retain",
        description="What happens to the data when the claim is deleted. `Delete` takes effect only together "
        f"with the `{names.CONFIRM_DESTROY}` annotation and the environment's `allowDestroy`.",
    )
    storage_name: Name | None = Field(
        None,
        description="Names the data, so that a renamed claim keeps it. Defaults to the claim's name.",
        json_schema_extra=IMMUTABLE,
    )
    binding_name: LongName | None = Field(
        None,
        description="The Secret with the connection facts. Defaults to the claim's name followed by "
        "`-bucket`, `-cache` or `-database`.",
    )
    import_name: Annotated[str, Field(max_length=222, pattern=r"^[a-z0-9][a-z0-9._-]*$")] | None = Field(
        None,
        description="The cloud name of an existing store to use. It is never created, and it must carry "
        f"this claim's `{names.TAG_OWNER_ID}` tag.",
        json_schema_extra=IMMUTABLE,
    )
    management: Literal["Observe", "Full"] | None = Field(
        None,
        description="`Observe` writes nothing to the store. Defaults to `Observe` with `importName`, "
        f"otherwise to `Full`. On an import, `Full` may need the `{names.CONFIRM_TAKEOVER}` annotation.",
    )
    must_exist: bool = Field(False, description="Stall rather than create an empty store.")


class Share(Model):
    """Consent for another namespace's identities to use a bucket."""

    namespace: Label = Field(description="The namespace that may ask for access.")
    level: Level = Field(description="The most it may ask for.")


class BucketSpec(StorageSpec):
    """A private, encrypted object store."""

    versioning: bool = Field(True, description="Keep old versions of objects.")
    expire_after_days: Days | None = Field(
        None,
        description="Delete objects at this age. Adding or shortening it on an existing bucket needs the "
        f"`{names.CONFIRM_EXPIRY}` annotation.",
    )
    expire_old_versions_after_days: Days | None = Field(
        None, description="Delete old versions this long after they were replaced. Confirmed likewise."
    )
    unmanaged: list[Literal["policy", "lifecycle", "encryption"]] = Field(
        [], max_length=3, description="Settings of an imported bucket that Holdfast leaves alone."
    )
    share_with: list[Share] = Field(
        [], max_length=limits.MAX_SHARES, description="Other namespaces that may use this bucket."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.unmanaged and not self.import_name:
            raise ValueError("unmanaged needs importName")
        if "lifecycle" in self.unmanaged and (self.expire_after_days or self.expire_old_versions_after_days):
            raise ValueError("an expiry cannot be set while lifecycle is unmanaged")
        _once("shareWith", [share.namespace for share in self.share_with])
        return self


class SecretKeyRef(Model):
    """One key of a Secret in the claim's namespace."""

    name: LongName = Field(description="The Secret's name.")
    key: str = Field(
        max_length=253, pattern=r"^[A-Za-z0-9._-]+$", description="The key that holds the password."
    )


_UPGRADE = f"A new major version needs the `{names.CONFIRM_UPGRADE}` annotation."
_SIZE = "`small`, `medium`, `large`, or a size that the environment adds."


class CacheSpec(StorageSpec):
    """A Redis-compatible cache, encrypted in transit."""

    size: Label = Field("small", description=_SIZE)
    version: Version | None = Field(
        None, description=f"The lowest engine version wanted. By default the cloud chooses. {_UPGRADE}"
    )
    high_availability: bool = Field(
        False, description="Keep a replica in another zone. Cannot change on GCP."
    )
    password_secret_ref: SecretKeyRef | None = Field(
        None, description="AWS only: log in with the password in your own Secret instead of IAM."
    )


class RestoreFrom(Model):
    """The database of this namespace to start from, and either a time or a snapshot."""

    model_config = _rules(("has(self.time) != has(self.snapshot)", "give exactly one of time and snapshot"))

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
        description=f'The lowest engine version wanted, such as `"16"` or `"8.0"`. {_UPGRADE}'
    )
    size: Label = Field("small", description=_SIZE)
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


class ServiceAccount(Model):
    """The Kubernetes ServiceAccount that may use an identity."""

    name: LongName | None = Field(None, description="Defaults to the claim's name.")
    create: bool = Field(True, description="Create it. Turn off if a chart of yours already does.")


class Access(Model):
    """Access to one storage claim."""

    model_config = _rules(
        ("self.kind != 'BucketClaim' || has(self.level)", "a bucket needs a level: Read or ReadWrite"),
        (
            "self.kind == 'BucketClaim' || !has(self.level) || self.level == 'ReadWrite'",
            "a database or cache has only ReadWrite",
        ),
    )

    kind: Literal["BucketClaim", "CacheClaim", "DatabaseClaim"] = Field(description="The claim's kind.")
    name: Name = Field(description="The claim's name.")
    level: Level | None = Field(
        None, description="Required for a bucket. A database or cache has only `ReadWrite`."
    )
    namespace: Label | None = Field(
        None, description="Another namespace, whose bucket must list this one in `shareWith`."
    )

    @model_validator(mode="after")
    def _level_fits(self) -> Self:
        if self.kind == "BucketClaim" and self.level is None:
            raise ValueError("a bucket needs a level: Read or ReadWrite")
        if self.kind != "BucketClaim" and self.level == "Read":
            raise ValueError(f"level Read is not available for a {self.kind}, which has only ReadWrite")
        return self


class PermissionSetRef(Model):
    """One of the environment's permission sets."""

    name: Label = Field(description="The set's name in the environment.")
    resource: str | None = Field(
        None,
        max_length=limits.MAX_NAME,
        pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$",
        description="A plain word for the set's `{resource}` placeholder.",
    )


class IdentitySpec(Spec):
    """A cloud identity for one ServiceAccount, with its grants."""

    service_account: ServiceAccount = Field(
        default_factory=lambda: ServiceAccount(), description="The ServiceAccount that may use it."
    )
    access: list[Access] = Field([], max_length=limits.MAX_ACCESS, description="The storage it may use.")
    permission_sets: list[PermissionSetRef] = Field(
        [],
        max_length=limits.MAX_PERMISSION_SETS,
        description="Further permissions, from those that the environment offers.",
    )


class Claim(Model):
    """Any claim."""

    kind: ClassVar[str]
    plural: ClassVar[str]
    noun: ClassVar[str]

    metadata: Metadata
    spec: Spec

    @property
    def name(self) -> str:
        """The claim's name."""
        return self.metadata.name

    @property
    def namespace(self) -> str:
        """The claim's namespace."""
        return self.metadata.namespace

    @property
    def id(self) -> str:
        """`<namespace>/<name>`, as `confirm-destroy` and `allowDestroy` spell it."""
        return f"{self.namespace}/{self.name}"

    def references(self) -> list[Reference]:
        """Return the other objects that this claim is composed from."""
        return []

    def _password(self, ref: SecretKeyRef | None) -> list[Reference]:
        return [("v1", "Secret", ref.name, self.namespace)] if ref else []


class StorageClaim(Claim):
    """A claim that holds data."""

    # The output that carries the store's cloud name.
    name_output: ClassVar[str]

    spec: StorageSpec

    @property
    def storage_name(self) -> str:
        """The name of the data."""
        return self.spec.storage_name or self.name

    @property
    def binding_name(self) -> str:
        """The name of the Secret."""
        return self.spec.binding_name or f"{self.name}-{self.noun}"


class BucketClaim(StorageClaim):
    """An S3 or Cloud Storage bucket that outlives its claim."""

    kind, plural, noun, name_output = "BucketClaim", "bucketclaims", "bucket", "bucket"

    spec: BucketSpec


class CacheClaim(StorageClaim):
    """An ElastiCache or Memorystore cache that outlives its claim."""

    kind, plural, noun, name_output = "CacheClaim", "cacheclaims", "cache", "instance"

    spec: CacheSpec

    def references(self) -> list[Reference]:
        """Return the password Secret, if there is one."""
        return self._password(self.spec.password_secret_ref)


class DatabaseClaim(StorageClaim):
    """An RDS or Cloud SQL database that outlives its claim."""

    kind, plural, noun, name_output = "DatabaseClaim", "databaseclaims", "database", "instance"

    spec: DatabaseSpec

    def references(self) -> list[Reference]:
        """Return the password Secret, if there is one."""
        return self._password(self.spec.password_secret_ref)


class IdentityClaim(Claim):
    """An IAM role or Google service account that goes, with all its grants, when its claim does."""

    kind, plural, noun = "IdentityClaim", "identityclaims", "identity"

    spec: IdentitySpec

    @property
    def service_account_name(self) -> str:
        """The name of the ServiceAccount."""
        return self.spec.service_account.name or self.name

    def references(self) -> list[Reference]:
        """Return the claims in `access`, and the ServiceAccount if the user brings their own."""
        found: list[Reference] = [
            (names.API_VERSION, a.kind, a.name, a.namespace or self.namespace) for a in self.spec.access
        ]
        if not self.spec.service_account.create:
            found.append(("v1", "ServiceAccount", self.service_account_name, self.namespace))
        return found

    @model_validator(mode="after")
    def _no_repeats(self) -> Self:
        targets = [f"{a.kind} {a.namespace or self.namespace}/{a.name}" for a in self.spec.access]
        _once("spec.access", targets)
        sets = [f"{s.name} {s.resource or ''}".strip() for s in self.spec.permission_sets]
        _once("spec.permissionSets", sets)
        return self


CLAIM_KINDS: dict[str, type[Claim]] = {
    claim.kind: claim for claim in (IdentityClaim, BucketClaim, CacheClaim, DatabaseClaim)
}
_TOP_LEVEL = ("apiVersion", "kind", "metadata", "spec", "status")


def parse_claim(document: Mapping[str, Any]) -> Claim:
    """Parse a whole claim manifest, or raise `InvalidError`."""
    kind = document.get("kind")
    if not isinstance(kind, str) or kind not in CLAIM_KINDS:
        message = f"must be {' or '.join(CLAIM_KINDS)}" + suggest(kind, CLAIM_KINDS)
        raise InvalidError([Problem(("kind",), message)])
    if document.get("apiVersion") != names.API_VERSION:
        raise InvalidError([Problem(("apiVersion",), f"must be {names.API_VERSION}")])
    if strays := [str(key) for key in document if key not in _TOP_LEVEL]:
        hints = {key: suggest(key, _TOP_LEVEL) or " (does it belong under spec?)" for key in strays}
        raise InvalidError([Problem((key,), f"unknown field{hint}") for key, hint in hints.items()])
    spec = document.get("spec")
    if isinstance(spec, dict):
        spec = {key: value for key, value in spec.items() if key != "crossplane"}
    return validate(CLAIM_KINDS[kind], {"metadata": document.get("metadata"), "spec": spec})
