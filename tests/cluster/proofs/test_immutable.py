"""The API server itself refuses edits to fields that cannot change."""

from functools import partial

import pytest

from function.api import names
from tests.cluster.harness.objects import ref
from tests.cluster.harness.team import EXAMPLES, STORAGE
from tests.cluster.proofs.steps import refusal

pytestmark = pytest.mark.side_by_side

SNAPSHOT = {"storageName": "orders", "snapshot": "monday"}
# Kind, field, a value and another.
FIELDS = [
    *((kind, "environment", "one", "two") for kind in EXAMPLES),
    *((kind, field, "one", "two") for kind in STORAGE for field in ("storageName", "importName")),
    ("DatabaseClaim", "engine", "mysql", "postgres"),
    ("DatabaseClaim", "databaseName", "one", "two"),
    ("DatabaseClaim", "restoreFrom", SNAPSHOT, SNAPSHOT | {"snapshot": "tuesday"}),
]


def admitted_edits(kube, api_version, namespace):
    """Try to change, remove and add each field, and return the attempts that got through."""
    home, admitted = kube.apply(ref("v1", "Namespace", namespace)), []
    for kind, field, value, other in FIELDS:
        for verb, old, new in (("change", value, other), ("remove", value, None), ("add", None, value)):
            spec = EXAMPLES[kind]["spec"] | ({field: old} if old else {})
            claim = ref(api_version, kind, f"{verb}-{field.lower()}", namespace, spec=spec)
            claim["metadata"]["annotations"] = {names.PAUSED: "true"}
            kube.create(claim)
            error = refusal(partial(kube.patch, claim, {"spec": {field: new}}, dryRun="All"))
            assert not error or (error.status == 422 and field in error.message), error
            admitted += [] if error else [(kind, verb, field)]
    kube.delete(home)
    return admitted


def test_a_field_that_cannot_change_can_be_neither_changed_nor_removed_nor_added(plane):
    assert admitted_edits(plane.kube, names.API_VERSION, "immutable") == []


def without_rules(schema):
    if not isinstance(schema, dict):
        return schema
    return {key: without_rules(value) for key, value in schema.items() if key != "x-kubernetes-validations"}


def test_twin_without_the_rules_every_such_edit_is_admitted(plane):
    group = "unguarded.holdfast.test"
    for crd in plane.kube.list("apiextensions.k8s.io/v1", "CustomResourceDefinition"):
        spec = crd["spec"]
        if spec["group"] == names.GROUP:
            spec |= {"group": group, "versions": list(map(without_rules, spec["versions"]))}
            spec["names"].pop("categories")
            plane.kube.apply_all(
                [ref(crd["apiVersion"], crd["kind"], f"{spec['names']['plural']}.{group}", spec=spec)]
            )

    assert len(admitted_edits(plane.kube, f"{group}/{names.VERSION}", "mutable")) == 3 * len(FIELDS)
