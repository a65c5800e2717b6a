"""An XRD is healthy once its kinds can be applied, under Argo CD and Flux alike."""

import pytest

from function.kinds import manifests
from tests.gitops.engines import argo, flux


def established(status="True", generation=2, kind="Established"):
    return {"type": kind, "status": status, "observedGeneration": generation}


@pytest.mark.parametrize(
    ("status", "claims", "healthy"),
    [
        (None, False, False),
        ({}, False, False),
        ({"conditions": [established("False")]}, False, False),
        ({"conditions": [established(generation=1)]}, False, False),
        ({"conditions": [established()]}, False, True),
        ({"conditions": [{"type": "Established", "status": "True"}]}, False, True),
        ({"conditions": [established()]}, True, False),
        ({"conditions": [established(kind="Offered")]}, True, False),
        ({"conditions": [established(kind="Offered"), established()]}, True, True),
    ],
)
def test_an_xrd_is_healthy_only_when_its_current_spec_is_served(status, claims, healthy):
    xrd = manifests.xrd("BucketClaim") | ({} if status is None else {"status": status})
    xrd["metadata"]["generation"] = 2
    if claims:
        xrd["spec"]["claimNames"] = {"kind": "Bucket"}

    assert (argo(xrd)[0], flux(xrd)) == (("Healthy", "Current") if healthy else ("Progressing", "InProgress"))
