"""The clouds' own listings of what they hold, with each resource's tags."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from function.api import names
from function.cli.repository.documents import InputError, read_text
from function.cli.repository.yaml_stream import Place, YamlError, parse
from function.engine.paths import mapping, text

COMMANDS = "`aws resourcegroupstaggingapi get-resources` or `gcloud asset search-all-resources`"


class Role(Enum):
    """What a resource is to its claim. They all carry the same tags."""

    STORE = auto()
    SNAPSHOT = auto()
    LOGIN = auto()


# By service and resource type. Anything else is an identity's, or goes with its store, as a cache's nodes do.
_AWS = {
    ("s3", ""): ("BucketClaim", Role.STORE),
    ("rds", "db"): ("DatabaseClaim", Role.STORE),
    ("rds", "snapshot"): ("DatabaseClaim", Role.SNAPSHOT),
    ("elasticache", "replicationgroup"): ("CacheClaim", Role.STORE),
    ("elasticache", "snapshot"): ("CacheClaim", Role.SNAPSHOT),
    ("elasticache", "user"): ("CacheClaim", Role.LOGIN),
    ("elasticache", "usergroup"): ("CacheClaim", Role.LOGIN),
}
_GCP = {
    "storage.googleapis.com/Bucket": "BucketClaim",
    "redis.googleapis.com/Instance": "CacheClaim",
    "sqladmin.googleapis.com/Instance": "DatabaseClaim",
}
_ARN = re.compile(r"arn:[^:]+:(?P<service>[^:]+):(?P<region>[^:]*):(?P<account>[^:]*):(?P<resource>.+)")


@dataclass(frozen=True)
class Resource:
    """Something in the cloud that carries an owner id."""

    provider: str
    # Its ARN or full resource name.
    address: str
    kind: str
    role: Role
    name: str
    tags: dict[str, str]
    # Empty where the listing does not say.
    region: str = ""
    account: str = ""

    @property
    def owner_id(self) -> str:
        return self.tags[names.TAG_OWNER_ID]

    @property
    def is_named_by_holdfast(self) -> bool:
        """Whether its name is made from its owner id. Any other store can only be imported."""
        stem, _, hashed = self.name.rpartition("-")
        return (
            stem.startswith(names.STORAGE_PREFIX) and len(hashed) >= 12 and self.owner_id.startswith(hashed)
        )

    def name_in(self, tag: str) -> str:
        """Return the Kubernetes name in a tag. In a GCP label, `_` stands for a dot."""
        return self.tags.get(tag, "").replace("_", ".")

    @property
    def namespace(self) -> str:
        return self.name_in(names.TAG_NAMESPACE)

    @property
    def storage_name(self) -> str:
        return self.name_in(names.TAG_STORAGE_NAME) or self.name_in(names.TAG_CLAIM)


def read(paths: Iterable[str], warn: Callable[[str], None]) -> list[Resource]:
    """Return Holdfast's resources in some listings, each once. They may be JSON or YAML."""
    found = {each.address: each for path in paths for each in _read_one(path, warn)}
    return [each for each in found.values() if each.tags.get(names.TAG_OWNER_ID)]


def _read_one(path: str, warn: Callable[[str], None]) -> Iterator[Resource]:
    file, content = read_text(path)
    try:
        documents = list(parse(content))
    except YamlError as error:
        raise InputError(str(error), file, error.line) from None
    if not documents:
        # A command that failed earlier in the pipe must not pass for an account with no orphans.
        raise InputError(f"is empty; expected the JSON of {COMMANDS}", file)
    for _, value, place in documents:
        if any(mapping(value).get(token) for token in ("NextToken", "PaginationToken")):
            warn(f"{file} is only one page of a longer listing, so orphans may be missing")
        for entry, line in _entries(value, place):
            try:
                if resource := _aws(entry) if "ResourceARN" in mapping(entry) else _gcp(entry):
                    yield resource
            except ValueError as error:
                raise InputError(str(error), file, line) from None


def _entries(value: Any, place: Place) -> Iterator[tuple[Any, int]]:
    """Yield the entries of AWS's object, of a list, or of one document of gcloud's YAML."""
    if "ResourceTagMappingList" in mapping(value):
        value, place = (
            value["ResourceTagMappingList"],
            (place.inside or {}).get("ResourceTagMappingList", place),
        )
    for number, entry in enumerate(value if isinstance(value, list) else [value]):
        yield entry, (place.inside or {}).get(number, place).line


def _aws(entry: dict[str, Any]) -> Resource | None:
    arn, pairs = _ARN.fullmatch(text(entry["ResourceARN"])), entry.get("Tags")
    if not arn:
        raise ValueError("ResourceARN is not an ARN")
    if not isinstance(pairs, list) or not all({"Key", "Value"} <= mapping(pair).keys() for pair in pairs):
        raise ValueError("Tags must be a list of Key and Value; leave out --query")
    type_, _, name = arn["resource"].partition(":") if ":" in arn["resource"] else ("", "", arn["resource"])
    # An access point is in S3 too, and its type ends in a slash.
    if (arn["service"], type_) not in _AWS or "/" in name:
        return None
    kind, role = _AWS[arn["service"], type_]
    tags = _tags((pair["Key"], pair["Value"]) for pair in pairs)
    return Resource("aws", arn[0], kind, role, name, tags, arn["region"], arn["account"])


def _gcp(entry: Any) -> Resource | None:
    address, type_ = (text(mapping(entry).get(field)) for field in ("name", "assetType"))
    if not address or not type_:
        raise ValueError(
            f"expected the JSON of {COMMANDS}, whose entries have ResourceARN, or name and assetType"
        )
    if "ancestors" in entry:
        raise ValueError("`gcloud asset list` shows no labels; use `gcloud asset search-all-resources`")
    if type_ not in _GCP:
        return None
    tags = _tags(mapping(entry.get("labels")).items())
    # A bucket's address has no project, and an imported one may be in any location.
    project = re.search(r"/projects/([a-z][^/]*)/", address)
    # An instance's location may be a zone.
    region = re.sub(r"-[a-z]$", "", text(entry.get("location"))) if project else ""
    name = address.rpartition("/")[2]
    return Resource(
        "gcp", address, _GCP[type_], Role.STORE, name, tags, region, project[1] if project else ""
    )


def _tags(pairs: Iterable[tuple[Any, Any]]) -> dict[str, str]:
    return {str(key): "" if value is None else str(value) for key, value in pairs}
