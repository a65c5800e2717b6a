"""The cluster that skips protobuf must end up where the one that speaks it does."""

import pytest
import yaml

from function.api import names
from function.cli import planning
from function.cli.repository.documents import Document
from function.cli.simulation import provider
from function.cli.simulation.cluster import Cluster
from function.cli.simulation.direct import DirectCluster
from function.cli.sources import Source, Sources
from function.kinds.registry import parse_claim
from tests.shared import ROOT

pytestmark = pytest.mark.slow

ENVIRONMENTS = {"aws": "examples/shop/environment.yaml", "gcp": "examples/gcp/environment.yaml"}
VERIFY = {"verify": {"image": "probe:1", "command": ["true"]}}


def claim(kind, name, namespace="shop", **spec):
    metadata, spec = {"name": name, "namespace": namespace}, {"owner": "payments", **spec}
    return {"apiVersion": names.API_VERSION, "kind": f"{kind}Claim", "metadata": metadata, "spec": spec}


def estate(*, shared=True, key="first"):
    """Claims that take every kind of look-up, and that warn, collide and stall."""
    password = {"passwordSecretRef": {"name": "login", "key": key}}
    files = {"kind": "BucketClaim", "name": "files", "level": "Read"}
    stores = [files, {"kind": "CacheClaim", "name": "sessions"}, {"kind": "DatabaseClaim", "name": "orders"}]
    return [
        claim("Bucket", "files", shareWith=[{"namespace": "audit", "level": "Read"}] if shared else []),
        claim("Bucket", "same-store", storageName="files"),
        claim("Bucket", "unarmed", deletionPolicy="Delete"),
        claim("Bucket", "lost", environment="missing"),
        claim("Cache", "sessions", **password),
        claim("Database", "orders", engine="postgres", version="16", **password),
        claim("Identity", "early", serviceAccount={"name": "app", "create": False}),
        claim("Identity", "app", access=stores),
        claim("Identity", "same-account", serviceAccount={"name": "app"}),
        claim("Identity", "borrower", "audit", access=[files | {"namespace": "shop"}]),
        claim("Identity", "stray", access=[files | {"name": "missing"}]),
    ]


def sources(cloud, claims, **settings):
    config = yaml.safe_load((ROOT / ENVIRONMENTS[cloud]).read_text())
    config["data"] |= {"namespaces": ["*"], **settings}
    found = [Source(Document(each, "claims.yaml", 1), parse_claim(each)) for each in claims]
    return Sources(found, [Document(config, "environment.yaml", 1)])


def settled(cluster, *steps):
    for step in steps:
        planning.load_into(cluster, step)
        provider.settle(cluster)
    return cluster


@pytest.mark.parametrize("cloud", ENVIRONMENTS)
@pytest.mark.parametrize("settings", [{}, VERIFY], ids=["plain", "verified"])
def test_both_clusters_settle_to_the_same_objects_and_warnings(cloud, settings):
    given = sources(cloud, estate(), **settings)

    direct, encoded = settled(DirectCluster(), given), settled(Cluster(), given)

    assert direct.objects == encoded.objects
    assert list(map(direct.warnings, direct.claims())) == list(map(encoded.warnings, encoded.claims()))


@pytest.mark.parametrize("cloud", ENVIRONMENTS)
def test_both_clusters_take_an_edit_alike(cloud):
    steps = sources(cloud, estate()), sources(cloud, estate(shared=False, key="second"), tags={"a": "b"})

    assert settled(DirectCluster(), *steps).objects == settled(Cluster(), *steps).objects


@pytest.mark.parametrize("cloud", ENVIRONMENTS)
def test_a_further_reconcile_changes_nothing_of_a_settled_claim(cloud):
    # That one is Ready before its ServiceAccount exists, and its message would change.
    claims = [each for each in estate() if each["metadata"]["name"] != "early"]
    cluster, again = (settled(DirectCluster(), sources(cloud, claims, **VERIFY)) for _ in range(2))

    for ref in again.claims():
        again.advance(ref)

    assert again.objects == cluster.objects


def test_both_clusters_count_the_bytes_of_an_oversized_claim_alike(monkeypatch):
    monkeypatch.setattr("function.api.limits.MAX_SPEC_BYTES", 100)
    given = sources("aws", [claim("Bucket", "files", tags={"note": "x" * 100})])

    (direct,), (encoded,) = planning.plan(given), planning.plan(given, Cluster())

    assert direct.refusal.startswith("LimitExceeded: spec has ")
    assert direct.refusal == encoded.refusal
