"""What is generated from the models is current, and says what the models say."""

import fnmatch

import jsonschema
import pytest
from pydantic import BaseModel

from function.api.schema import RULES, structural
from function.cli.repository import load
from function.cli.repository.documents import loads
from function.kinds import manifests
from function.kinds.registry import CLAIM_KINDS
from package import generate
from tests.shared import ROOT

FILES = generate.files()
PACKAGED = [path for path in FILES if path.startswith(("package/configuration/", "package/input/"))]
FROZEN = {
    "IdentityClaim": {"environment"},
    "BucketClaim": {"environment", "storageName", "importName"},
    "CacheClaim": {"environment", "storageName", "importName"},
    "DatabaseClaim": {"environment", "storageName", "importName", "engine", "databaseName", "restoreFrom"},
    "QueueClaim": {"environment", "storageName", "importName", "ordered"},
}


@pytest.mark.parametrize("path", FILES)
def test_the_committed_file_is_current(path):
    assert (ROOT / path).read_text(encoding="utf-8") == FILES[path], "run `make generate`"


def test_git_marks_as_generated_exactly_the_files_that_are():
    """This also finds a file that is left over in a generated folder, which would be packaged or applied."""
    lines = (ROOT / ".gitattributes").read_text().splitlines()
    patterns = [line.split()[0] for line in lines if line.endswith(" linguist-generated")]
    found = [p for folder in ("package", "docs") for p in (ROOT / folder).rglob("*") if p.is_file()]

    paths = [p.relative_to(ROOT).as_posix() for p in found]

    assert {path for pattern in patterns for path in fnmatch.filter(paths, pattern)} == set(FILES)


def test_the_plain_monitoring_files_are_links_into_the_chart_which_has_none_itself():
    """Flux drops links from a repository, so a chart with links would install empty files."""
    links = {
        p: p.resolve()
        for folder in ("package", "examples")
        for p in (ROOT / folder).rglob("*")
        if p.is_symlink()
    }

    assert links == {
        ROOT / "package/monitoring" / name: ROOT / "package/chart/files" / name
        for name in ("alerts.yaml", "dashboard.json", "kube-state-metrics.yaml")
    }


@pytest.mark.parametrize("kind", CLAIM_KINDS)
def test_the_written_files_read_back_as_the_objects_that_the_commands_use(kind):
    written = [loads(FILES[path])[0].body for path in PACKAGED]

    assert manifests.xrd(kind) in written
    assert manifests.composition(kind) in written


@pytest.mark.parametrize("kind", CLAIM_KINDS)
def test_a_field_that_cannot_change_cannot_be_removed_either(kind):
    spec = manifests.claim_schema(kind)["properties"]["spec"]
    fields = spec["properties"]

    frozen = {
        name for name in fields if "self == oldSelf" in [r["rule"] for r in fields[name].get(RULES, ())]
    }
    always_there = {name for name in frozen if "default" in fields[name]}
    presence = {rule["rule"] for rule in spec.get(RULES, ()) if "oldSelf" in rule["rule"]}

    assert frozen == FROZEN[kind]
    assert presence == {f"has(self.{name}) == has(oldSelf.{name})" for name in frozen - always_there}


@pytest.mark.parametrize("kind", CLAIM_KINDS)
def test_a_definition_its_crd_and_its_composition_go_early_and_are_never_pruned(kind):
    xrd = manifests.xrd(kind)

    for holder in (xrd, xrd["spec"], manifests.composition(kind)):
        annotations = holder["metadata"]["annotations"]
        assert int(annotations["argocd.argoproj.io/sync-wave"]) < 0
        assert annotations["argocd.argoproj.io/sync-options"] == "Prune=false,Delete=false"
        assert annotations["kustomize.toolkit.fluxcd.io/prune"] == "disabled"


def test_the_schemas_accept_the_shop_and_refuse_a_claim_with_no_owner():
    for claim in load([ROOT / "examples/shop/claims"]):
        validator = jsonschema.Draft4Validator(manifests.claim_schema(claim.kind))
        validator.validate(claim.body)
        del claim.body["spec"]["owner"]
        assert [e.message for e in validator.iter_errors(claim.body)] == ["'owner' is a required property"]


def test_both_packages_ask_for_the_same_crossplane_and_depend_on_nothing():
    [function] = load([ROOT / "crossplane.yaml"])

    assert manifests.configuration()["spec"] == {"crossplane": function.get("spec", "crossplane")}
    assert function.get("spec", "dependsOn") is None


def test_a_model_that_kubernetes_cannot_express_fails_the_generation():
    class Either(BaseModel):
        value: int | str

    with pytest.raises(TypeError, match="union"):
        structural(Either)
