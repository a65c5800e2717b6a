"""What `check` says of syncs that wait for each other, or delete what holds a claim."""

import json

import pytest

from tests.gate.repositories import (
    GUARD,
    NAMESPACE,
    annotated,
    application,
    config_map,
    flux,
)
from tests.world import database


def rules(repository):
    result = repository.run("check", ".", "--output", "json")
    return {each["rule"] for each in json.loads(result.stdout)["findings"]}


def test_a_namespace_that_is_a_hook_is_deleted_by_each_sync(repository):
    namespace = annotated(NAMESPACE, {**GUARD, "argocd.argoproj.io/hook": "PreSync"})
    files = {"shop/ns.yaml": namespace, "shop/orders.yaml": annotated(database(), GUARD)}
    repository.write({**files, "app.yaml": application(path="shop")})
    assert repository.run("check", ".", "--strict").exit_code == 1


KEPT = annotated(database(), {"kustomize.toolkit.fluxcd.io/prune": "disabled"})
WEB = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "web", "namespace": "shop"},
    "spec": {
        "template": {
            "spec": {"containers": [{"name": "web", "envFrom": [{"secretRef": {"name": "orders-database"}}]}]}
        }
    },
}


def test_health_checks_of_other_objects_do_not_wait_for_a_claim(repository):
    def sync(**more):
        return {"sync.yaml": [flux("db", "./db", **more), flux("web", "./web", dependsOn=[{"name": "db"}])]}

    repository.write({"db/orders.yaml": KEPT, "web/web.yaml": WEB, **sync()})
    assert "workload-order" in rules(repository)
    repository.write(
        sync(
            healthChecks=[
                {"apiVersion": "apps/v1", "kind": "Deployment", "name": "pooler", "namespace": "shop"}
            ]
        )
    )
    assert "workload-order" in rules(repository)


@pytest.mark.parametrize("shape", ["circle", "parent"])
def test_kustomizations_that_wait_for_each_other_deadlock(repository, shape):
    web = flux("web", "./web", wait=True, dependsOn=[{"name": "db"}])
    if shape == "circle":
        files = {"sync.yaml": [web, flux("db", "./db", wait=True, dependsOn=[{"name": "web"}])]}
    else:
        files = {"sync.yaml": flux("db", "./db", wait=True), "db/web.yaml": web}
    repository.write({"db/orders.yaml": KEPT, "web/web.yaml": WEB, **files})
    assert repository.run("check", ".", "--strict").exit_code == 1


def test_a_kustomization_that_applies_itself_and_waits_is_no_circle(repository):
    repository.write({"root/sync.yaml": flux("flux-system", "./root", wait=True), "root/orders.yaml": KEPT})
    assert rules(repository) == set()


@pytest.mark.parametrize(("name", "found"), [("databse", {"deadlock"}), ("platform", set())])
def test_a_dependency_that_is_not_here_is_reported_only_if_it_looks_misspelt(repository, name, found):
    syncs = [flux("database", "./db"), flux("web", "./web", dependsOn=[{"name": name}])]
    repository.write({"db/orders.yaml": KEPT, "web/a.yaml": config_map("a"), "sync.yaml": syncs})
    assert rules(repository) == found
