"""Changes that are made through kustomize."""

import json

import pytest

from function.api import names
from function.cli.yaml_text import dump
from tests.gate.repositories import DESTROYED, ENV, ORDERS, UNCHANGED, buckets, chart, expiring
from tests.shared import TOOLS
from tests.world import armed, bucket

BASE = {
    "base/kustomization.yaml": {"resources": ["environment.yaml", "bucket.yaml", "orders.yaml"]},
    "base/environment.yaml": ENV,
    "base/bucket.yaml": bucket(),
    "base/orders.yaml": ORDERS,
}
EXPIRY = expiring(bucket(), 7)
JSON_PATCH = [
    {"op": "add", "path": "/spec/expireAfterDays", "value": 7},
    {"op": "add", "path": "/metadata/annotations", "value": {names.CONFIRM_EXPIRY: "7"}},
]
TARGET = {"kind": "BucketClaim"}
TRANSFORMER = {
    "apiVersion": "builtin",
    "kind": "PatchTransformer",
    "metadata": {"name": "a"},
    "path": "p.yaml",
}


def overlay(**fields):
    return {"prod/kustomization.yaml": {"resources": ["../base"], **fields}}


@pytest.mark.parametrize(
    "files",
    [
        overlay(patches=[{"path": "p.yaml"}]),
        overlay(Patches=[{"Path": "p.yaml"}]),
        overlay(patchesStrategicMerge=["p.yaml"]),
        overlay(patches=[{"patch": dump([EXPIRY])}]),
        overlay(patches=[{"patch": json.dumps(JSON_PATCH), "target": TARGET}]),
        overlay(transformers=["t.yaml"]) | {"prod/t.yaml": TRANSFORMER},
        overlay(transformers=["../t"])
        | {"t/kustomization.yaml": {"resources": ["t.yaml"]}, "t/t.yaml": TRANSFORMER},
        overlay(components=["../c"])
        | {"c/kustomization.yaml": {"kind": "Component", "patches": [{"path": "../prod/p.yaml"}]}},
    ],
    ids=["file", "capitals", "merge", "inline", "json", "transformer", "transformer-folder", "component"],
)
def test_a_confirmed_expiry_is_seen_however_it_is_patched_in(repository, files):
    repository.commit(BASE | overlay())

    assert repository.change(files | {"prod/p.yaml": EXPIRY}) == (2, ["update invoices"])


def test_a_patch_that_arms_a_claim_is_shown(repository):
    patches = overlay(patches=[{"patch": dump([armed(bucket())])}])

    assert repository.commit(BASE | overlay()).change(patches) == (0, ["update invoices"])
    assert "becomes armed" in repository.said


@pytest.mark.parametrize("path", [".", "prod"])
def test_a_file_that_is_dropped_from_resources_is_removed_though_it_stays(repository, path):
    dropped = {"base/kustomization.yaml": {"resources": ["environment.yaml", "bucket.yaml"]}}

    assert repository.commit(BASE | overlay()).change(dropped, path=path) == DESTROYED


@pytest.mark.parametrize("folder", ["app/db", "db"])
def test_a_base_that_is_dropped_does_not_come_back_as_a_build_of_its_own(repository, folder):
    files = {
        f"{folder}/kustomization.yaml": {"resources": ["a.yaml"]},
        f"{folder}/a.yaml": ORDERS,
        "app/e.yaml": ENV,
    }
    repository.commit(files | {"app/kustomization.yaml": {"resources": ["e.yaml", f"../{folder}"]}})

    assert repository.change({"app/kustomization.yaml": {"resources": ["e.yaml"]}}) == DESTROYED


def test_a_new_kustomization_that_leaves_a_file_out_removes_it(repository):
    repository.commit({"app/a.yaml": ORDERS, "app/e.yaml": ENV})

    assert repository.change({"app/kustomization.yaml": {"resources": ["e.yaml"]}}) == DESTROYED
    assert "Skipped app/a.yaml: no kustomization includes it" in repository.run("check", ".").stderr


def test_deleting_a_kustomization_that_only_lists_its_folder_changes_nothing(repository):
    assert repository.commit(BASE).change({"base/kustomization.yaml": None}) == UNCHANGED


def test_the_first_overlay_of_a_base_takes_nothing_from_those_who_sync_the_base(repository):
    status, changes = repository.commit(BASE).change(
        {"overlays/dev/kustomization.yaml": {"resources": ["../../base"]}}
    )

    assert (status, changes) == (
        0,
        ["create holdfast in dev", "create invoices in dev", "create orders in dev"],
    )


def test_a_name_prefix_renames_every_claim(repository):
    status, changes = repository.commit(BASE | overlay()).change(overlay(namePrefix="eu-"))

    assert (status, changes[:2]) == (2, ["destroy orders", "retain invoices"])


@pytest.mark.parametrize("output", ["table", "yaml", "markdown", "json"])
def test_a_kustomizations_namespace_counts_in_every_format(repository, output):
    nowhere = {**bucket(), "metadata": {"name": "invoices"}}
    repository.write(
        {"kustomization.yaml": {"namespace": "blog", "resources": ["a.yaml"]}, "a.yaml": [ENV, nowhere]}
    )

    printed = repository.run("plan", ".", "--output", output).stdout

    assert "blog" in printed
    assert "default/" not in printed


def test_a_chart_in_a_kustomization_is_rendered_and_then_patched(repository):
    def listing(*wanted):
        charts = [{"name": "app", "namespace": "shop", "valuesInline": buckets(*wanted)}]
        return {"kustomization.yaml": {"helmCharts": charts, "nameSuffix": "-eu"}}

    repository.commit(chart("charts/app") | listing("logs", "scans"))

    assert repository.change(listing("logs")) == (2, ["retain scans-eu"])


def test_a_finding_points_to_the_line_that_set_the_field(repository):
    patch = {**bucket(), "spec": {"versioning": "maybe"}}
    repository.write(BASE | overlay(namePrefix="eu-", patches=[{"path": "p.yaml"}]) | {"prod/p.yaml": patch})
    repository.write({"base/orders.yaml": {**ORDERS, "spec": {**ORDERS["spec"], "colour": "red"}}})

    assert repository.places("claim-invalid") == ["base/orders.yaml:13", "prod/p.yaml:8"]


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"resources": ["../base", "gone.yaml"]}, "prod/gone.yaml: no such file"),
        ({"resources": ["../base", "../base/bucket.yaml"]}, "base/bucket.yaml"),
        ({"resources": ["../base", "."]}, "includes itself"),
        ({"colour": "red"}, 'unknown field "colour"'),
        ({"patches": [{"patch": dump([bucket("absent")])}]}, "absent"),
    ],
)
def test_a_build_that_fails_names_the_cause_and_no_mark_excuses_it(repository, fields, says):
    repository.commit(BASE | overlay()).write(overlay(**fields))

    assert says in repository.failure("--no-claims", "*")
    assert repository.run("check", ".").exit_code == 1


def test_a_change_from_a_tree_that_does_not_build_passes_only_when_approved(repository):
    repository.commit(BASE | overlay(colour="red")).write(overlay())

    assert "HEAD:prod" in repository.failure()
    assert "review and approve" in repository.failure()
    assert repository.change({}, "--approved").status == 0


def test_a_projects_skeleton_is_unseen_and_no_error(repository):
    repository.write(
        BASE | {"skeleton/kustomization.yaml": "{%- if database %}\nresources: [db.yaml]\n{%- endif %}\n"}
    )

    assert repository.commit({}).change({}) == UNCHANGED


def test_a_plain_folder_needs_no_program_and_a_kustomization_says_which(repository, tmp_path, monkeypatch):
    repository.write({"plain/a.yaml": [ENV, bucket()], **BASE, **chart("chart", "logs")})
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))

    assert repository.run("plan", "plain").exit_code == 0
    assert "takes kustomize or kubectl" in repository.run("plan", "base").stderr
    assert "takes helm" in repository.run("plan", "chart").stderr


@pytest.mark.skipif(not (TOOLS / "bin/kubectl").exists(), reason="needs kubectl: run .ci/tools kubectl")
def test_kubectl_stands_in_for_kustomize(repository, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/kubectl").symlink_to(TOOLS / "bin/kubectl")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    assert "DatabaseClaim shop/orders: Ready" in repository.write(BASE).run("plan", ".").stdout


def test_the_other_commands_read_through_a_kustomization_too(repository):
    region = [{"op": "replace", "path": "/data/aws/accountId", "value": "999988887777"}]
    repository.write(BASE | overlay(patches=[{"patch": json.dumps(region), "target": {"name": "holdfast"}}]))

    assert "999988887777" in repository.run("ceiling", "prod").stdout
    assert (
        repository.run("render", "base/bucket.yaml", "-e", "prod").stdout
        != repository.run("render", "base/bucket.yaml", "-e", "base").stdout
    )
