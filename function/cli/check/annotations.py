"""Kubernetes takes any annotation, so one of Holdfast's that is misspelt just does nothing."""

from collections.abc import Iterator

from function.api import names
from function.api.errors import suggest
from function.cli.check.findings import ANNOTATIONS, Finding, FindingLevel, Rule
from function.cli.repository import resemblance
from function.cli.repository.claim_index import ClaimIndex
from function.cli.repository.gaps import NO_CLAIMS

IGNORE = f"{names.GROUP}/check-ignore"

_PREFIX = f"{names.GROUP}/"
# What people write. The others are Holdfast's own notes, which turn up in manifests copied from a cluster.
_WRITTEN = (IGNORE, NO_CLAIMS, *(key for name, key in vars(names).items() if name.startswith("CONFIRM_")))
_KNOWN = {*_WRITTEN, *(key for key in vars(names).values() if str(key).startswith(_PREFIX))}
_WORDS = [key.removeprefix(_PREFIX) for key in _WRITTEN]


def check(index: ClaimIndex) -> Iterator[Finding]:
    for manifest in index.tree.manifests:
        for key in manifest.annotations:
            prefix, _, word = key.rpartition("/")
            if key in _KNOWN or "${" in key or not resemblance.is_holdfasts(prefix):
                continue
            if meant := resemblance.nearest(word, _WORDS):
                hint = f' (did you mean "{_PREFIX}{meant}"?)'
            elif prefix == names.GROUP:
                hint = suggest(word, _WORDS)
            else:
                continue  # A team's own annotation, such as holdfast.example.com/contact.
            message = f"{manifest} has the annotation {key}, which Holdfast does not read{hint}"
            # Without a near match it may be no typo, but an annotation of a newer Holdfast.
            severity = FindingLevel.error_if(bool(hint))
            yield Finding(Rule.ANNOTATION_UNKNOWN, severity, manifest, message, (*ANNOTATIONS, key))
