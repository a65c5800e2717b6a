"""What deletes a claim that is still in Git. tests/cluster/gitops/rows.py holds these to the real engines."""

from pathlib import Path
from typing import Any

import pytest

from tests.check.releases import KEEP, released
from tests.check.trees import (
    FLUX_PRUNE,
    GUARD,
    HOOK,
    OPTIONS,
    application,
    bucket,
    definition,
    environment,
    findings,
    flux,
    found,
    identity,
    write,
)

FLUX_GUARD = {FLUX_PRUNE: "disabled"}
FORCE = "kustomize.toolkit.fluxcd.io/force"
REFUSED = "on an edit that the API server refuses"


def guarded(*options: str) -> dict[str, str]:
    return {OPTIONS: ",".join(["Prune=false", "Delete=false", *options])}


@pytest.mark.parametrize(
    ("own", "on_app", "when"),
    [
        (["Force=true", "Replace=true"], [], "on each sync"),
        (["Force=true"], ["Replace=true", "ServerSideApply=true"], "on each sync"),
        (["Force=true"], [], REFUSED),
        (["Force=true", "ServerSideApply=false"], ["ServerSideApply=true"], REFUSED),
        (["Force=true"], ["ServerSideApply=true"], None),
        (["Replace=true"], ["Force=true"], None),
    ],
)
def test_argo_cd_forces_a_claim_only_by_its_own_option(
    tmp_path: Path, own: list[str], on_app: list[str], when: str | None
) -> None:
    app = application("shop", "shop", syncPolicy={"syncOptions": on_app})
    write(tmp_path, {"app.yaml": [app], "shop/a.yaml": [bucket(annotations=guarded(*own))]})

    said = [(each["severity"], each["rule"], each["message"]) for each in findings(paths=[tmp_path])]

    message = (
        f"Force=true makes Argo CD delete BucketClaim invoices {when}, whatever its guard; remove that option"
    )
    assert said == ([("error", "claim-force", message)] if when else [])


@pytest.mark.parametrize(
    ("force", "annotations", "labels", "blamed"),
    [
        (True, {}, {}, ["shop"]),
        (True, {FORCE: "disabled"}, {}, ["shop"]),
        (False, {FORCE: "Enabled"}, {}, ["invoices"]),
        (False, {}, {FORCE: "enabled"}, ["invoices"]),
        (False, {FORCE: "disabled"}, {}, []),
        (True, {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}, {}, []),
        (False, guarded("Force=true"), {}, []),
    ],
)
def test_fluxs_force_is_reported_where_it_is_written(
    tmp_path: Path, force: bool, annotations: dict[str, str], labels: dict[str, str], blamed: list[str]
) -> None:
    claim = bucket(annotations=FLUX_GUARD | annotations)
    claim["metadata"]["labels"] = labels
    write(tmp_path, {"flux.yaml": [flux("shop", force=force)], "shop/a.yaml": [claim]})

    assert found(paths=[tmp_path]) == [f"error claim-force {name}" for name in blamed]


def test_forcing_what_holds_no_lasting_data_is_a_warning() -> None:
    assert found(identity(annotations=guarded("Force=true"))) == ["warning claim-force checkout"]
    preview = bucket(annotations={OPTIONS: "Force=true"}, environment="previews", deletionPolicy="Delete")
    assert found(environment("previews", ephemeral=True), preview) == ["warning claim-force invoices"]


def test_a_forced_xrd_would_take_its_instances_along() -> None:
    forced = guarded("Force=true", "Replace=true")
    assert found(definition("XRD", annotations=forced)) == ["error claim-force widgets.example.org"]
    assert found(definition("CRD", annotations=forced)) == [], "Argo CD updates a plain CRD in place"


@pytest.mark.usefixtures("builders")
@pytest.mark.parametrize(
    ("upgrade", "expected"), [({"force": True}, []), ({"cleanupOnFail": True}, ["warning claim-force shop"])]
)
def test_of_a_helm_releases_options_only_its_cleanup_ignores_the_guard(
    tmp_path: Path, upgrade: dict[str, Any], expected: list[str]
) -> None:
    write(tmp_path, released(bucket(annotations=KEEP | {FORCE: "enabled"}), upgrade=upgrade))

    assert found(paths=[tmp_path]) == expected


def test_a_claim_that_is_a_hook_is_an_error_whatever_guards_it() -> None:
    assert found(bucket(annotations={**GUARD, HOOK: "PreSync"})) == ["error claim-hook invoices"]


@pytest.mark.parametrize(
    ("hook", "harm"),
    [("pre-install,pre-upgrade", "each upgrade deletes it"), ("pre-install", "never change it")],
)
def test_helm_deletes_a_hook_only_when_it_runs_it_again(hook: str, harm: str) -> None:
    (finding,) = findings(bucket(annotations=KEEP | {"helm.sh/hook": hook}), options=["--engine", "helm"])

    assert (finding["severity"], finding["rule"]) == ("error", "claim-hook")
    assert harm in finding["message"]
