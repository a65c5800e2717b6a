"""The clouds' own listings of what they hold, with each resource's tags."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import click

from function.api import names
from function.claims.kind import Listed
from function.cli.repository.documents import InputError, decode
from function.cli.repository.yaml_stream import YamlError, parse
from function.kinds.registry import REGISTRY
from function.objects.paths import mapping, text

COMMANDS = "`aws resourcegroupstaggingapi get-resources` or `gcloud asset search-all-resources`"
# 100,000 resources are about 85 MiB. YAML takes twenty times as long to read.
MAX_JSON_BYTES = 512 * 1024 * 1024
MAX_YAML_BYTES = 64 * 1024 * 1024


# Anything else is an identity's, or goes with its store, as a cache's nodes do.
_LISTED = {
    (cloud, type_): (kind, role)
    for kind, each in REGISTRY.stores.items()
    for cloud, store in each.clouds.items()
    for type_, role in store.listed.items()
}
# Appending with `>>` can leave a byte order mark between two listings.
_CONTENT = re.compile(r"[^\s\ufeff]")
_ARN = re.compile(r"arn:[^:]+:(?P<service>[^:]+):(?P<region>[^:]*):(?P<account>[^:]*):(?P<resource>.+)")


@dataclass(frozen=True)
class Resource:
    """Something in the cloud that carries an owner id."""

    provider: str
    # Its ARN or full resource name.
    address: str
    kind: str
    role: Listed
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
        stem, _, hashed = self.name.partition(".")[0].rpartition("-")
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
    ours = (each for each in found.values() if each.tags.get(names.TAG_OWNER_ID))
    return [replace(each, role=Listed.PART) if names.TAG_PART in each.tags else each for each in ours]


def _read_one(path: str, warn: Callable[[str], None]) -> Iterator[Resource]:
    file = "<stdin>" if path == "-" else path
    try:
        yield from _resources(_values(_text(path)), lambda problem: warn(f"{file} {problem}"))
    except OSError as error:
        raise click.ClickException(f"{file}: cannot be read: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise click.ClickException(f"{file}:{error.lineno}: not valid JSON: {error.msg}") from None
    except YamlError as error:
        raise click.ClickException(f"{file}:{error.line}: {error}") from None
    except RecursionError:
        raise click.ClickException(f"{file}: is nested too deeply to be a listing") from None
    except ValueError as error:
        raise click.ClickException(f"{file}: {error}") from None


def _text(path: str) -> str:
    with click.open_file(path, "rb") as stream:
        data: bytes = stream.read(MAX_JSON_BYTES + 1)
    if len(data) > MAX_JSON_BYTES:
        raise ValueError(f"larger than the limit of {MAX_JSON_BYTES >> 20} MiB; split it, and repeat --cloud")
    try:
        return decode(data, path)
    except InputError as error:
        raise ValueError(error.problem) from None


def _values(content: str) -> Iterator[Any]:
    """Yield each of the JSON values that follow one another, or each YAML document."""
    start = _CONTENT.search(content)
    if start and start[0] not in "{[":
        if len(content) > MAX_YAML_BYTES:
            raise ValueError(f"larger than the limit of {MAX_YAML_BYTES >> 20} MiB for YAML; list as JSON")
        yield from (value for _, value, _ in parse(content))
        return
    while start:
        value, end = json.JSONDecoder().raw_decode(content, start.start())
        yield value
        start = _CONTENT.search(content, end)


def _resources(values: Iterable[Any], warn: Callable[[str], None]) -> Iterator[Resource]:
    """Read AWS's objects, lists of entries, or the documents of gcloud's YAML, which are one entry each."""
    number, last = 0, None
    for last in values:
        entries = mapping(last).get("ResourceTagMappingList", last)
        for entry in entries if isinstance(entries, list) else [entries]:
            number += 1
            try:
                if resource := _aws(entry) if "ResourceARN" in mapping(entry) else _gcp(entry):
                    yield resource
            except ValueError as error:
                raise ValueError(f"entry {number}: {error}") from None
        if any(mapping(last).get(token) for token in ("NextToken", "PaginationToken")):
            warn("has only one page of a longer listing, so orphans may be missing")
    if last is None:
        # A command that failed earlier in the pipe must not pass for an account with no orphans.
        raise ValueError(f"is empty; expected the JSON of {COMMANDS}")


def _aws(entry: dict[str, Any]) -> Resource | None:
    arn, pairs = _ARN.fullmatch(text(entry["ResourceARN"])), entry.get("Tags")
    if not arn:
        raise ValueError("ResourceARN is not an ARN")
    if not isinstance(pairs, list) or not all({"Key", "Value"} <= mapping(pair).keys() for pair in pairs):
        raise ValueError("Tags must be a list of Key and Value; leave out --query")
    # Some services name no type, and the others end it with a colon or a slash.
    *type_, name = re.split("[:/]", arn["resource"], maxsplit=1)
    if not (listed := _LISTED.get(("aws", ":".join([arn["service"], *type_])))):
        return None
    tags = _tags((pair["Key"], pair["Value"]) for pair in pairs)
    return Resource("aws", arn[0], *listed, name, tags, arn["region"], arn["account"])


def _gcp(entry: Any) -> Resource | None:
    address, type_ = (text(mapping(entry).get(field)) for field in ("name", "assetType"))
    if not address or not type_:
        raise ValueError(
            f"expected the JSON of {COMMANDS}, whose entries have ResourceARN, or name and assetType"
        )
    if "ancestors" in entry:
        raise ValueError("`gcloud asset list` shows no labels; use `gcloud asset search-all-resources`")
    if not (listed := _LISTED.get(("gcp", type_))):
        return None
    tags = _tags(mapping(entry.get("labels")).items())
    # A bucket's address has no project, and an imported one may be in any location.
    project = re.search(r"/projects/([a-z][^/]*)/", address)
    # An instance's location may be a zone, and some types have none.
    region = re.sub(r"-[a-z]$|^global$", "", text(entry.get("location"))) if project else ""
    name = address.rpartition("/")[2]
    return Resource("gcp", address, *listed, name, tags, region, project[1] if project else "")


def _tags(pairs: Iterable[tuple[Any, Any]]) -> dict[str, str]:
    return {str(key): "" if value is None else str(value) for key, value in pairs}
