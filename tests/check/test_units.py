"""Whole repositories: several Applications, Flux Kustomizations and overlays."""

from tests.check.trees import (
    FLUX_PRUNE,
    application,
    bucket,
    definition,
    deployment,
    findings,
    flux,
    found,
    identity,
    reads,
    widget,
    write,
)

FLUX_GUARD = {FLUX_PRUNE: "disabled"}
WEB = deployment(serviceAccountName="checkout")


def kustomization(**fields):
    return [{"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", **fields}]


def test_waves_are_not_compared_across_applications(tmp_path):
    write(tmp_path, {"platform/xrd.yaml": [definition("XRD")], "shop/widget.yaml": [widget(annotations={})]})
    assert found(paths=[tmp_path]) == ["error definition-order widgets.example.org", "error skip-dry-run one"]
    write(tmp_path, {"apps/all.yaml": [application("platform", "platform"), application("shop", "./shop/")]})
    assert found(paths=[tmp_path]) == []


def test_folders_that_no_application_syncs_get_no_error_about_order(tmp_path):
    files = {"apps.yaml": [application("shop", "shop")], "shop/a.yaml": [bucket()]}
    write(tmp_path, {**files, "a/claim.yaml": [identity()], "b/web.yaml": [WEB]})
    assert found(paths=[tmp_path]) == []
    (tmp_path / "b/web.yaml").rename(tmp_path / "a/web.yaml")
    assert found(paths=[tmp_path]) == ["warning workload-order web"]


def test_an_applications_destination_fills_in_the_namespace(tmp_path):
    apps = [application("shop", "shop", "shop"), application("blog", "blog", "blog")]
    files = {"shop/a.yaml": [bucket(namespace="")], "blog/a.yaml": [identity(namespace="", access=reads())]}
    assert found(paths=[write(tmp_path, {"apps.yaml": apps, **files})]) == ["error access-missing checkout"]


def test_an_application_given_beside_a_render_speaks_for_it(tmp_path):
    write(tmp_path, {"chart/app.yaml": [application("shop", "chart", "shop")]})
    rendered = identity(namespace="blog"), deployment(namespace="", serviceAccountName="checkout")
    assert found(*rendered) == ["error workload-order web"]
    assert found(*rendered, paths=[tmp_path, "-"]) == []


def flux_tree(folder, *kustomizations):
    files = {"claims/a.yaml": [identity(annotations=FLUX_GUARD)], "web/a.yaml": [WEB]}
    return [write(folder, {"cluster/flux.yaml": kustomizations, **files})]


def test_flux_orders_by_depends_on_however_indirect(tmp_path):
    chain = flux("claims"), flux("middle", ["claims"]), flux("web", ["middle"])
    assert found(paths=flux_tree(tmp_path, *chain)) == []


def test_flux_without_depends_on_is_told_which_kustomization_to_wait_for(tmp_path):
    (finding,) = findings(paths=flux_tree(tmp_path, flux("claims"), flux("web", ["base"])))
    assert finding["fix"] == {
        "under": "spec of Kustomization web",
        "lines": ["dependsOn: [{name: base}, {name: claims}]"],
    }


def test_depending_on_a_kustomization_that_does_not_wait_orders_nothing(tmp_path):
    (finding,) = findings(paths=flux_tree(tmp_path, flux("claims", wait=False), flux("web", ["claims"])))
    assert finding["fix"] == {"under": "spec of Kustomization claims", "lines": ["wait: true"]}


def test_flux_dependencies_the_wrong_way_round_are_a_deadlock(tmp_path):
    assert found(paths=flux_tree(tmp_path, flux("claims", ["web"]), flux("web"))) == ["error deadlock web"]


def test_argo_waves_order_nothing_inside_one_flux_kustomization(tmp_path):
    documents = [identity("checkout", 1, FLUX_GUARD), deployment(2, serviceAccountName="checkout")]
    write(tmp_path, {"flux.yaml": [flux("shop")], "shop/a.yaml": documents})
    assert found(paths=[tmp_path]) == ["error workload-order web"]


def test_a_kustomization_that_never_prunes_needs_no_guards(tmp_path):
    write(tmp_path, {"flux.yaml": [flux("shop", prune=False)], "shop/a.yaml": [bucket(annotations={})]})
    assert found(paths=[tmp_path]) == []


def test_a_folder_synced_by_both_engines_must_satisfy_both(tmp_path):
    write(tmp_path, {"apps.yaml": [flux("shop"), application("shop", "shop")], "shop/a.yaml": [bucket()]})
    (finding,) = findings(paths=[tmp_path])
    assert (finding["severity"], finding["fix"]["lines"]) == ("error", [f'{FLUX_PRUNE}: "disabled"'])


def test_a_kustomize_patch_is_not_taken_for_a_claim(tmp_path, builders):
    patch = {**bucket(annotations={}), "spec": {"versioning": False}}
    write(tmp_path, {"base/a.yaml": [bucket()], "prod/patch.yaml": [patch]})
    assert "error claim-invalid invoices" in found(paths=[tmp_path])
    write(
        tmp_path,
        {
            "prod/kustomization.yaml": kustomization(
                resources=["../base/a.yaml"], patches=[{"path": "./patch.yaml"}]
            )
        },
    )
    assert found(paths=[tmp_path]) == []


def test_a_kustomizations_common_annotations_count(tmp_path, builders):
    files = {
        "a.yaml": [bucket(annotations={})],
        "kustomization.yaml": kustomization(resources=["a.yaml"], commonAnnotations=FLUX_GUARD),
    }
    assert found(paths=[write(tmp_path, files)], options=["--engine", "flux"]) == []


def test_each_stage_of_an_app_is_compared_with_its_own_claims(tmp_path):
    def stage(wave):
        return [identity("checkout", wave), deployment(wave + 1, serviceAccountName="checkout")]

    assert found(paths=[write(tmp_path, {"dev/a.yaml": stage(5), "prod/a.yaml": stage(1)})]) == []
