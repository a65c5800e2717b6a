"""What admission makes of a request, asked as a dry run so that the cluster stays as it is."""

import re
from typing import NamedTuple

from tests.cluster.harness.kube import ApiError
from tests.cluster.harness.waiting import until

MERGE = "application/merge-patch+json"


class Verdict(NamedTuple):
    action: str  # admitted, warned or refused
    policies: frozenset = frozenset()
    message: str = ""


def ask(kube, method, path, body=None, **options):
    try:
        response = kube.send(method, path, body, dryRun="All", **options)
    except ApiError as error:
        action, message = "refused", error.message
        # A sample that its CRD rejects must not pass for one that a policy refused.
        assert "ValidatingAdmissionPolicy" in message, message
    else:
        warnings = [text for text in response.headers.getlist("Warning") if "AdmissionPolicy" in text]
        action, message = "warned" if warnings else "admitted", "\n".join(warnings)
    return Verdict(action, frozenset(re.findall(r"AdmissionPolicy 'holdfast-([a-z-]+)'", message)), message)


def creating(kube, obj):
    return ask(kube, "POST", kube.path(obj, collection=True), obj, fieldValidation="Strict")


def patching(kube, obj, changes):
    return ask(kube, "PATCH", kube.path(obj), changes, content_type=MERGE)


def deleting(kube, obj, **options):
    """Delete one object, or a collection if it has no name."""
    return ask(kube, "DELETE", kube.path(obj), **options)


def settled(request, action):
    """Repeat a request until it has this outcome: a policy reads its parameters from a cache."""
    return until(lambda: (verdict := request()).action == action and verdict, f"a request to be {action}")
