"""Less obvious changes that make an engine delete or rename a claim. None may pass."""

import json
import subprocess

import pytest

from function.cli.repository.fields import merged
from function.cli.yaml_text import dump
from tests.gate.repositories import (
    BOTH,
    CHART,
    ENV,
    FINALIZER,
    NAMESPACE,
    OPTIONS,
    ORDERS,
    SHOP,
    UNCHANGED,
    URL,
    annotated,
    application,
    application_set,
    chart,
    config_map,
    flux,
    release,
    source,
)
from tests.world import bucket


def stopped(repository, old, new):
    """The old tree is sound, and the change from it must not pass."""
    assert repository.commit(old).change({}) == UNCHANGED
    verdict = repository.change(new)
    assert verdict.status in (1, 2), verdict


def real(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def in_namespace(body, namespace):
    return merged(body, {"metadata": {"namespace": namespace}})


def test_recurse_false_leaves_a_kustomization_a_kustomization(repository):
    old = {**SHOP, "shop/kustomization.yaml": BOTH, "prod/kustomization.yaml": {"resources": ["../shop"]}}
    old["app.yaml"] = application(path="prod", directory={"recurse": False})
    stopped(repository, old, {"app.yaml": None})


def test_argo_prefers_a_kustomization_to_a_chart_in_one_folder(repository):
    new = {"chart/kustomization.yaml": {"resources": ["x.yaml"]}, "chart/x.yaml": config_map("x")}
    stopped(repository, {**CHART, "app.yaml": application(path="chart")}, new)


@pytest.mark.parametrize("engine", ["flux-file", "flux-folder", "argo-folder"])
def test_a_link_that_the_engine_does_not_follow_removes_the_claim(repository, engine):
    app = (
        flux("shop", "./shop") if "flux" in engine else application(path="shop", directory={"recurse": True})
    )
    repository.commit({"shop/environment.yaml": ENV, "shop/db/orders.yaml": ORDERS, "app.yaml": app})
    repository.write({"shop/db": None, "lib/orders.yaml": ORDERS})
    name, target = ("orders.yaml", "../lib/orders.yaml") if "file" in engine else ("db", "../lib")
    (repository.top / "shop" / name).symlink_to(target)
    assert repository.change({}).status in (1, 2)


def test_flux_drops_local_config_from_a_plain_folder(repository):
    local = annotated(ORDERS, {"config.kubernetes.io/local-config": "true"})
    repository.write({**SHOP, "shop/orders.yaml": local, "shop/kustomization.yaml": BOTH})
    assert "DatabaseClaim" not in real("kustomize", "build", "shop")
    repository.write({"shop/kustomization.yaml": None})
    stopped(repository, {**SHOP, "app.yaml": flux("shop", "./shop")}, {"shop/orders.yaml": local})


@pytest.mark.parametrize("what", ["release", "kustomization"])
def test_a_declarer_that_moves_to_another_namespace_is_deleted(repository, what):
    if what == "release":
        files, old = CHART, in_namespace(release(targetNamespace="shop"), "flux-system")
    else:
        files, old = SHOP, flux("shop", "./shop", sourceRef=release()["spec"]["chart"]["spec"]["sourceRef"])
    stopped(repository, {**files, "app.yaml": old}, {"app.yaml": in_namespace(old, "shop")})


def test_renaming_a_chart_uninstalls_its_release(repository):
    renamed = {"chart/Chart.yaml": {"apiVersion": "v2", "name": "shop", "version": "1.0.1"}}
    stopped(repository, {**CHART, "app.yaml": release()}, renamed)


def test_renaming_a_parent_kustomization_deletes_its_children(repository):
    old = {**SHOP, "apps/shop.yaml": flux("shop", "./shop"), "root/apps.yaml": flux("apps", "./apps")}
    old["root/sync.yaml"] = flux("flux-system", "./root")
    stopped(repository, old, {"root/apps.yaml": flux("tenants", "./apps")})


def test_renaming_an_application_set_deletes_its_applications(repository):
    old = application_set({"list": {"elements": [{"app": "shop"}]}}, application("{{app}}", path="{{app}}"))
    files = {**SHOP, "root/set.yaml": old, "root/root.yaml": application("root", path="root")}
    stopped(repository, files, {"root/set.yaml": merged(old, {"metadata": {"name": "apps"}})})


def test_a_release_that_moves_between_kustomizations_may_be_uninstalled(repository):
    old = {**CHART, "a/shop.yaml": release(), "a/x.yaml": config_map("x"), "b/y.yaml": config_map("y")}
    old["sync.yaml"] = [flux("a", "./a"), flux("b", "./b")]
    stopped(repository, old, {"a/shop.yaml": None, "b/shop.yaml": release()})


def test_a_namespace_that_moves_between_syncs_may_be_pruned(repository):
    old = {**SHOP, "shop/namespace.yaml": NAMESPACE, "infra/x.yaml": config_map("x")}
    old["shop/orders.yaml"] = annotated(ORDERS, {"kustomize.toolkit.fluxcd.io/prune": "disabled"})
    old["sync.yaml"] = [flux("shop", "./shop"), flux("infra", "./infra")]
    stopped(repository, old, {"shop/namespace.yaml": None, "infra/namespace.yaml": NAMESPACE})


@pytest.mark.parametrize("engine", ["argo", "flux"])
def test_a_guard_against_pruning_only_does_not_survive_a_rename_of_the_sync(repository, engine):
    def app(name):
        if engine == "flux":
            return flux(name, "./shop", prune=False, deletionPolicy="Delete")
        return merged(application(name, path="shop"), FINALIZER)

    old = {**SHOP, "shop/orders.yaml": annotated(ORDERS, {OPTIONS: "Prune=false"}), "app.yaml": app("shop")}
    stopped(repository, old, {"app.yaml": app("store")})


def test_a_namespace_with_only_prune_false_goes_with_its_application(repository):
    old = {**SHOP, "app.yaml": application(path="shop")}
    old["ns/shop.yaml"] = annotated(NAMESPACE, {OPTIONS: "Prune=false"})
    old["ns.yaml"] = merged(application("ns", path="ns"), FINALIZER)
    stopped(repository, old, {"ns.yaml": None, "ns": None})


def elements(*each, **more):
    return {"list": {"elements": list(each)}, **more}


APP = application("{{.app}}", path="{{.app}}")


def test_a_selector_drops_an_element_that_lacks_the_label(repository):
    selector = {"matchLabels": {"enabled": "true"}}
    old = application_set(
        elements({"app": "shop", "enabled": "true"}, selector=selector), APP, goTemplate=True
    )
    new = application_set(elements({"app": "shop"}, selector=selector), APP, goTemplate=True)
    stopped(repository, {**SHOP, "set.yaml": old}, {"set.yaml": new})


@pytest.mark.parametrize("way", ["matchExpressions", "templatePatch", "namespace", "if"])
def test_a_parameter_that_feeds_what_is_not_understood_is_unseen(repository, way):
    def made(stage):
        element = {"app": "chart", "stage": stage}
        if way == "matchExpressions":
            selector = {way: [{"key": "stage", "operator": "In", "values": ["live"]}]}
            return application_set(elements(element, selector=selector), APP, goTemplate=True)
        if way == "templatePatch":
            patch = "spec:\n  destination:\n    namespace: {{ .stage }}\n"
            return application_set(elements(element), APP, goTemplate=True, templatePatch=patch)
        if way == "namespace":
            namespace = {"spec": {"destination": {"namespace": '{{ .stage | replace "_" "-" }}'}}}
            return application_set(elements(element), merged(APP, namespace), goTemplate=True)
        name = '{{ if eq .stage "live" }}a{{ else }}b{{ end }}'
        helm = {"parameters": [{"name": f"buckets.{name}.owner", "value": "payments"}]}
        return application_set(
            elements(element), merged(APP, {"spec": {"source": {"helm": helm}}}), goTemplate=True
        )

    stopped(repository, {**chart("chart", "logs"), "set.yaml": made("live")}, {"set.yaml": made("off")})


def test_a_star_of_the_git_files_generator_crosses_folders(repository):
    generator = {"git": {"repoURL": URL, "revision": "HEAD", "files": [{"path": "config/*.json"}]}}
    old = {
        **SHOP,
        "config/eu/shop.json": '{"app": "shop"}',
        "set.yaml": application_set(generator, APP, goTemplate=True),
    }
    stopped(repository, old, {"config/eu/shop.json": None})


@pytest.mark.parametrize("engine", ["argo", "flux"])
def test_pointing_every_source_at_another_repository_is_unseen(repository, engine):
    def app(url):
        return (
            application(path="shop", repoURL=url)
            if engine == "argo"
            else [source(url=url), flux("shop", "./shop")]
        )

    repository.git("remote", "add", "origin", URL)
    stopped(
        repository, {**SHOP, "app.yaml": app(URL)}, {"app.yaml": app("https://git.example.com/other.git")}
    )


def test_a_sparse_checkout_leaves_folders_out(repository):
    old = {"apps/shop/orders.yaml": ORDERS, "apps/web/x.yaml": config_map("x"), "source.yaml": source()}
    old["sync.yaml"] = flux("apps", "./apps")
    stopped(repository, old, {"source.yaml": source(sparseCheckout=["apps/web"])})


def test_a_new_default_renames_a_claim_whose_variable_may_be_unset(repository):
    sync = flux("shop", "./shop", postBuild={"substituteFrom": [{"kind": "Secret", "name": "vars"}]})
    old = {"shop/logs.yaml": bucket("${BUCKET:=logs}"), "sync.yaml": sync}
    stopped(repository, old, {"shop/logs.yaml": bucket("${BUCKET:=audit}")})


def test_a_component_that_patches_a_remote_base_touches_it(repository):
    base = {"resources": ["https://git.example.com/platform/db.git//base?ref=v1"]}
    gone = {
        "apiVersion": ORDERS["apiVersion"],
        "kind": "DatabaseClaim",
        "metadata": {"name": "x"},
        "$patch": "delete",
    }
    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
    component["patches"] = [{"target": {"kind": "DatabaseClaim"}, "patch": dump([gone])}]
    old = {"shop/kustomization.yaml": base, "no-db/kustomization.yaml": component}
    stopped(repository, old, {"shop/kustomization.yaml": {**base, "components": ["../no-db"]}})


@pytest.mark.parametrize("what", ["ignore", "storageNamespace", "jsonnet", "sealed"])
def test_all_that_decides_something_unseen_touches_it(repository, what):
    repository.git("remote", "add", "origin", URL)
    if what == "ignore":
        other = source(name="team", url="https://git.example.com/team.git")
        old = {
            "s.yaml": other,
            "k.yaml": flux("team", "./deploy", sourceRef={"kind": "GitRepository", "name": "team"}),
        }
        new = {"s.yaml": merged(other, {"spec": {"ignore": "/deploy/db/"}})}
    elif what == "storageNamespace":
        remote = release("raw", "HelmRepository", "charts", values={"resources": [ORDERS]})
        old = {
            "s.yaml": source("HelmRepository", "charts", url="https://charts.example.com"),
            "r.yaml": remote,
        }
        new = {"r.yaml": merged(remote, {"spec": {"storageNamespace": "helm"}})}
    elif what == "jsonnet":
        old = {"app.yaml": application(path="shop"), "shop/main.jsonnet": "import '../lib/db.libsonnet'"}
        old["lib/db.libsonnet"], new = json.dumps([ORDERS]), {"lib/db.libsonnet": "[]"}
    else:
        sealed = {
            "apiVersion": "bitnami.com/v1alpha1",
            "kind": "SealedSecret",
            "metadata": {"name": "v", "namespace": "shop"},
        }
        old = {**chart("chart", "logs"), "r.yaml": release(valuesFrom=[{"kind": "Secret", "name": "v"}])}
        old["v.yaml"] = {**sealed, "spec": {"encryptedData": {"values.yaml": "AAAA"}}}
        new = {"v.yaml": {**sealed, "spec": {"encryptedData": {"values.yaml": "BBBB"}}}}
    stopped(repository, old, new)


@pytest.mark.parametrize(
    "condition",
    [".Release.IsInstall", f'not (lookup "{ORDERS["apiVersion"]}" "DatabaseClaim" "shop" "orders")'],
    ids=["IsInstall", "lookup"],
)
def test_a_claim_that_only_an_install_renders_is_deleted_by_the_upgrade(repository, condition):
    template = f"{{{{- if {condition} }}}}\n{dump([ORDERS])}{{{{- end }}}}\n"
    stopped(repository, {**CHART, "app.yaml": release()}, {"chart/templates/orders.yaml": template})


def test_an_armed_claim_that_becomes_a_hook_leaves_its_release(repository):
    hook = annotated(ORDERS, {"helm.sh/hook": "pre-install"})
    stopped(repository, {**CHART, "app.yaml": release()}, {"chart/templates/orders.yaml": hook})


def test_a_claim_in_a_resource_set_is_read_or_unseen(repository):
    holder = {"apiVersion": "fluxcd.controlplane.io/v1", "kind": "ResourceSet", "metadata": {"name": "shop"}}
    old = {"set.yaml": {**holder, "spec": {"resources": [config_map("x"), ORDERS]}}}
    stopped(repository, old, {"set.yaml": {**holder, "spec": {"resources": [config_map("x")]}}})
