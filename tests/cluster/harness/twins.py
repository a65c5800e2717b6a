"""Sends claims to the function in unguarded.py, through Compositions of their own."""

import copy
import sys

from tests.cluster.harness.functions import Function
from tests.cluster.harness.objects import load, ref
from tests.shared import ROOT

NAME = "function-unguarded"
ANNOTATION = "holdfast.test/without"
DECOY = "decoy"


class Twins:
    def __init__(self, cluster):
        self._kube = cluster.kube
        self._function = Function(
            cluster, name=NAME, command=(sys.executable, "-m", "tests.cluster.harness.unguarded")
        )
        for composition in load(ROOT / "package/configuration/compositions"):
            composition["metadata"]["name"] = composition_name(
                composition["spec"]["compositeTypeRef"]["kind"]
            )
            composition["spec"]["pipeline"][0]["functionRef"]["name"] = NAME
            self._kube.apply(composition)

    def without(self, guard, claim):
        """Return the claim, bound for the function that lacks the guard."""
        self._kube.apply(ref("v1", "ConfigMap", DECOY, claim["metadata"]["namespace"]))
        claim = copy.deepcopy(claim)
        claim["metadata"]["annotations"][ANNOTATION] = guard
        claim["spec"]["crossplane"] = {"compositionRef": {"name": composition_name(claim["kind"])}}
        return claim

    def calls(self, namespace):
        return self._function.replicas[0].log.read_text().splitlines().count(namespace)


def composition_name(kind):
    return f"{kind.lower()}-unguarded"
