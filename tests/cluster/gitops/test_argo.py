"""Real Argo CD syncs examples/gitops to real Crossplane. The control plane is this module's own."""

import copy
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster.gitops.argo import CONFIGURATION, EXAMPLE, App, Argo
from tests.cluster.gitops.scenarios import HELD, OPTIONS, SCENARIOS, Shop
from tests.cluster.harness.objects import dig, is_true, load, ref, terminating, title
from tests.cluster.harness.plane import control_plane
from tests.cluster.harness.team import green
from tests.cluster.harness.waiting import throughout
from tests.shared import ROOT

pytestmark = pytest.mark.argocd

PACKAGED = [f"{CONFIGURATION}/definitions", f"{CONFIGURATION}/compositions"]
DEFINITIONS = load(EXAMPLE / "shop/definitions", *(ROOT / folder for folder in PACKAGED))
# Argo CD will not sync an app down to nothing.
FILLER = ref("v1", "ConfigMap", "filler", "default")
XRDS = [obj for obj in DEFINITIONS if obj["kind"] == "CompositeResourceDefinition"]
BUCKET, IDENTITY, DEPLOYMENT = load(
    *(EXAMPLE / "shop" / name for name in ("storage", "identity", "workload"))
)


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("argo"), clouds=("aws",), definitions=False) as running:
        yield running


@pytest.fixture(scope="module")
def argo(plane):
    return Argo(plane.cluster, "argocd", rules=True)


@pytest.fixture(scope="module")
def example(plane, argo):
    """The example as it is shipped, on its way into a cluster that has never heard of a claim."""
    app = App(argo, "shop", definitions=True)
    shutil.copytree(ROOT / CONFIGURATION, app.repository.folder / CONFIGURATION)
    shutil.copytree(EXAMPLE / "shop", app.path, dirs_exist_ok=True)
    app.commit()
    for xrd in XRDS:
        plane.kube.wait(xrd, lambda found: is_true(found, "Established"), "established")
    return app


@pytest.fixture(scope="module")
def running(plane, argo, example, request):
    chosen = [
        item.callspec.params.get("scenario") for item in request.session.items if hasattr(item, "callspec")
    ]
    with ThreadPoolExecutor(len(SCENARIOS)) as pool:
        yield {scenario: pool.submit(scenario, plane, argo) for scenario in SCENARIOS if scenario in chosen}


def test_the_example_goes_from_nothing_to_a_workload_whose_claims_are_ready(plane, example, running):
    kube = plane.kube
    with plane.provider.faults.lag("shop", "create", "Role"):
        example.waiting_for(IDENTITY)
        assert green(kube.get(BUCKET))
        assert not kube.get(DEPLOYMENT)
    example.synced()

    assert green(kube.get(IDENTITY))
    assert kube.get(DEPLOYMENT)
    assert kube.get(ref("v1", "ServiceAccount", "checkout", "shop"))
    assert "bucket" in kube.get(ref("v1", "Secret", "invoices-bucket", "shop"))["data"]
    # Crossplane adds to each claim's spec; if Argo CD took that for drift, the app would never settle.
    kube.wait(example.manifest, lambda app: dig(app, "status", "sync", "status") == "Synced", "in sync")


def test_guarded_definitions_survive_their_removal_from_git_and_the_deletion_of_their_app(plane, example):
    kube = plane.kube
    example.synced()
    crds = [
        ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", xrd["metadata"]["name"]) for xrd in XRDS
    ]
    for crd in crds:
        assert kube.get(crd)["metadata"]["annotations"][OPTIONS] == "Prune=false,Delete=false"

    def assert_all_there():
        for obj in (*DEFINITIONS, *crds, BUCKET, IDENTITY):
            assert not terminating(kube.get(obj) or pytest.fail(f"{title(obj)} is gone"))

    for folder in PACKAGED:
        shutil.rmtree(example.repository.folder / folder)
    example.commit()
    results = example.synced()
    assert {results[xrd["kind"], xrd["metadata"]["name"]] for xrd in XRDS} == {"PruneSkipped"}
    assert_all_there()

    example.delete()
    assert not kube.get(DEPLOYMENT)
    assert_all_there()


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.__name__)
def test_under_argo_cd(running, scenario):
    running[scenario].result()


def slow(core):
    """Make Crossplane as slow as it is with a long queue, or in the middle of a restart."""
    return core.process.suspended()


def test_with_crossplane_slow_argos_own_rule_sends_the_workload_early_and_ours_holds_it(plane, argo, example):
    stock = Argo(plane.cluster, "argocd-stock", rules=False)
    new, edited, stock_new, stock_edited = shops = [
        Shop(plane, instance, label, identity=label == "slow-new")
        for instance in (argo, stock)
        for label in ("slow-new", "slow-edited")
    ]
    for shop in (edited, stock_edited):
        shop.push("v1")
    for shop in (edited, stock_edited):
        shop.app.synced()
        shop.team.ready(shop.bucket)

    with slow(plane.core):
        for shop in shops:
            shop.bucket["spec"]["versioning"] = False
            shop.push("v2")
        for shop in (stock_new, stock_edited):
            shop.gets("v2")
            assert not green(plane.kube.get(shop.bucket))
        assert not plane.kube.get(ref("v1", "ServiceAccount", "checkout", stock_new.team.namespace))
        for shop in (new, edited):
            shop.app.waiting_for(shop.bucket)
        throughout(lambda: (new.image, edited.image) == (None, "v1"), "both workloads are held", HELD)

    edited.gets("v2")


def test_an_unguarded_xrd_takes_guarded_claims_along(plane, argo, example):
    """Last, because it leaves the control plane without bucket claims."""
    plane.kube.wait(BUCKET, green, "green")
    [xrd] = [copy.deepcopy(xrd) for xrd in XRDS if xrd["spec"]["names"]["kind"] == BUCKET["kind"]]
    xrd["metadata"]["annotations"] = {}
    app = App(argo, "unguarded")
    app.push(xrd, FILLER)
    app.synced()

    app.push(FILLER)

    plane.kube.wait_gone(BUCKET)
