"""Real Flux syncs claims to real Crossplane. The control plane is this module's own."""

import shutil
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from function.api import names
from tests.cluster.gitops.argo import CONFIGURATION, EXAMPLE
from tests.cluster.gitops.flux import Flux, Source
from tests.cluster.gitops.flux_shop import FluxShop, build
from tests.cluster.harness.objects import condition, is_true, load, ref
from tests.cluster.harness.plane import Plane, control_plane
from tests.cluster.harness.team import green
from tests.cluster.harness.waiting import throughout
from tests.shared import ROOT

pytestmark = pytest.mark.flux

BUCKET, IDENTITY, DEPLOYMENT = load(
    *(EXAMPLE / "shop" / name for name in ("storage", "identity", "workload"))
)
HELM = {"Kustomization": False, "HelmRelease": True}
# Longer than Flux takes to look at a claim again (5 s) and then at a dependency (1 s).
HELD = 8
# The API server admits this tag, and the function refuses it.
RESERVED = {"owner": "somebody"}


@pytest.fixture(scope="module")
def plane(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Plane]:
    with control_plane(tmp_path_factory.mktemp("flux"), clouds=("aws",), definitions=False) as running:
        yield running


@pytest.fixture(scope="module")
def flux(plane: Plane) -> Flux:
    return Flux(plane.cluster)


@pytest.fixture(scope="module")
def example(plane: Plane, flux: Flux) -> Source:
    """The example, on its way into a cluster that has never heard of a claim."""
    source = Source(flux, "flux-system")
    shutil.copytree(EXAMPLE / "shop", source.folder / "examples/gitops/shop")
    shutil.copytree(ROOT / CONFIGURATION, source.folder / CONFIGURATION)
    # A run has one cloud account, where Argo CD's copy of the example has taken these names.
    [config] = load(EXAMPLE / "shop/definitions/environment.yaml")
    config["data"]["name"] = "flux"
    source.write("examples/gitops/shop/definitions/environment.yaml", [config])
    source.commit()
    applied = plane.kube.apply_all(build(plane.kube, EXAMPLE / "flux"))
    [definitions] = (each for each in applied if each["metadata"]["name"] == "shop-definitions")
    assert source.outcome(definitions)["status"] == "True"
    return source


def break_and_mend(shop: FluxShop) -> None:
    blames_the_claim = f"BucketClaim/{shop.team.namespace}/invoices status: 'Failed'"
    shop.bucket["spec"]["tags"] = RESERVED
    shop.push("v1")
    assert blames_the_claim in shop.failure()
    assert shop.image is None

    del shop.bucket["spec"]["tags"]
    shop.push("v1")
    shop.gets("v1")
    assert green(shop.kube.get(shop.bucket))

    shop.bucket["spec"]["expireAfterDays"] = 30
    shop.push("v2")
    assert blames_the_claim in shop.failure()
    assert shop.image == "v1"

    shop.bucket["metadata"]["annotations"][names.CONFIRM_EXPIRY] = "60"
    shop.bucket["spec"]["expireAfterDays"] = 60
    shop.push("v2")
    shop.gets("v2")
    assert green(shop.kube.get(shop.bucket))


@pytest.fixture(scope="module")
def running(plane: Plane, flux: Flux, example: Source) -> Iterator[dict[str, Future[None]]]:
    with ThreadPoolExecutor() as pool:
        yield {
            unit: pool.submit(break_and_mend, FluxShop(plane, flux, helm=helm, rules=True))
            for unit, helm in HELM.items()
        }


def test_the_example_goes_from_nothing_to_a_workload_whose_claims_are_ready(
    plane: Plane, example: Source, request: pytest.FixtureRequest
) -> None:
    kube = plane.kube
    with plane.provider.faults.lag("shop", "create", "Role"):
        request.getfixturevalue("running")  # So that those scenarios run meanwhile.
        kube.wait(IDENTITY, lambda claim: is_true(claim, "Reconciling"), "provisioning")
        assert green(kube.get(BUCKET))
        throughout(lambda: not kube.get(DEPLOYMENT), "the workload is held", HELD)

    kube.wait(DEPLOYMENT, bool, "applied")
    assert green(kube.get(IDENTITY))
    assert kube.get(ref("v1", "ServiceAccount", "checkout", "shop"))


@pytest.mark.parametrize("unit", HELM)
def test_a_broken_claim_or_edit_blocks_the_workload_until_a_commit_mends_it(
    running: dict[str, Future[None]], unit: str
) -> None:
    running[unit].result()


def test_with_crossplane_slow_fluxs_own_rule_sends_out_a_broken_claims_workload_and_ours_holds_it(
    plane: Plane, flux: Flux, example: Source
) -> None:
    ours, stock = (
        [FluxShop(plane, flux, helm=helm, rules=rules) for helm in HELM.values()] for rules in (True, False)
    )
    with plane.core.process.suspended():
        for shop in (*ours, *stock):
            shop.bucket["spec"]["tags"] = RESERVED
            shop.push("v1")
        for shop in stock:
            shop.gets("v1")
            assert "status" not in plane.kube.get(shop.bucket)
        for shop in ours:
            plane.kube.wait(shop.bucket, bool, "applied")
        throughout(lambda: not any(shop.image for shop in ours), "both workloads are held", HELD)

    for shop in ours:
        assert "status: 'Failed'" in shop.failure()
        assert shop.image is None
    for shop in stock:
        plane.kube.wait(shop.bucket, lambda claim: is_true(claim, "Stalled"), "stalled")
        assert condition(plane.kube.get(shop.storage), "Ready")["status"] == "True"
