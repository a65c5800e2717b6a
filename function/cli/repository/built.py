"""What reading a part of a repository gives: its objects, and an account of what could not be seen."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from function.api import names
from function.cli.repository.documents import Document


@dataclass(frozen=True)
class Unseen:
    """Something that a cluster gets and Holdfast has not read."""

    # What `--fetch` and `--no-claims` match: a URL, or a path from the top of the repository.
    address: str
    reason: str
    # A hash of all that the repository says about it. A change touches it if this changes.
    digest: str = ""
    # It should have been readable, so it is an error even where no change touches it.
    failed: bool = False
    # Its readable part has a claim in it, so neither `--no-claims` nor the annotation may excuse it.
    has_claims: bool = False
    # False if it is not worth a line until a change touches it.
    listed: bool = True
    # False if no claim depends on it, so that changing it is harmless.
    touchable: bool = True
    fetchable: bool = False
    # For a failure: it might build if somebody gave it values, as to a chart or to a project's skeleton.
    may_lack_values: bool = False

    def given(self, *inputs: object) -> "Unseen":
        """Add inputs to the digest, so that a change to any of them counts as touching this."""
        text = json.dumps([self.digest, inputs], sort_keys=True, default=repr)
        return replace(self, digest=hashlib.sha256(text.encode()).hexdigest())


@dataclass
class Built:
    documents: list[Document] = field(default_factory=list)
    unseen: list[Unseen] = field(default_factory=list)
    # The real paths of the files, kustomizations and charts that went into it.
    used: set[Path] = field(default_factory=set)

    def add(self, other: "Built") -> None:
        self.documents += other.documents
        self.unseen += other.unseen
        self.used |= other.used


def shows_claims(*inputs: object) -> bool:
    """Tell whether some files or values have a claim's apiVersion anywhere in them."""
    return any(f"{names.GROUP}/v" in repr(each) for each in inputs)
