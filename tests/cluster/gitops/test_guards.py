"""A real engine deletes a claim exactly when `holdfast check` says that it would. No Crossplane runs."""

import json
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from function.cli.commands.check import command
from tests.cluster.gitops.argo import Argo
from tests.cluster.gitops.drivers import Application, HelmRelease, Kustomization
from tests.cluster.gitops.flux import Flux
from tests.cluster.gitops.rows import ADD, APPLICATIONS, DELETE, EDIT, KUSTOMIZATIONS, RELEASES, REMOVE, Move
from tests.cluster.gitops.trials import Deletions, Trial, claim_crd
from tests.cluster.harness.cluster import Cluster

pytestmark = pytest.mark.flux

AT_ONCE = 20
ROWS = {
    f"{engine}-{row.name}": (driver, row)
    for engine, driver, rows in (
        ("argo", Application, APPLICATIONS),
        ("kustomize", Kustomization, KUSTOMIZATIONS),
        ("helm", HelmRelease, RELEASES),
    )
    for row in rows
}
# The words by which a finding of each rule tells the user that a move deletes a claim.
UNGUARDED = {
    "removing it from Git": {REMOVE},
    "deleting its": {DELETE},
    "any failed upgrade": {EDIT, ADD},
    "a failed upgrade that adds it": {ADD},
}
WORDS = {
    "claim-guard": UNGUARDED,
    "namespace-guard": UNGUARDED,
    "claim-hook": {"each sync": {EDIT}, "each upgrade": {EDIT}},
    "claim-force": {
        "each sync": {EDIT},
        "an edit that the API server refuses": {EDIT},
        "a failed upgrade that adds it": {ADD},
    },
}


@pytest.fixture(scope="module")
def trials(
    tmp_path_factory: pytest.TempPathFactory, request: pytest.FixtureRequest
) -> Iterator[dict[str, Future[Trial]]]:
    """Start the rows that were selected, side by side, and only the engines that they need."""
    chosen = [item.callspec.params["name"] for item in request.session.items if item.module is request.module]
    drivers = {ROWS[name][0] for name in chosen}
    with Cluster(tmp_path_factory.mktemp("guards")) as cluster, ThreadPoolExecutor(AT_ONCE) as pool:
        cluster.kube.apply_all([claim_crd()])
        flux = Flux(cluster) if drivers - {Application} else None
        argo = Argo(cluster, "argocd", rules=False) if Application in drivers else None
        cluster.start_controllers()
        deletions = Deletions(cluster.kube)

        def play(name: str) -> Trial:
            driver, row = ROWS[name]
            # A row's own name would be too long for a Helm release.
            unit = f"{name.partition('-')[0]}-{list(ROWS).index(name)}"
            engine = argo if driver is Application else flux
            return Trial(cluster.kube, deletions, driver(engine, unit, row.spec), row).play()

        with deletions.watch:
            yield {name: pool.submit(play, name) for name in chosen}
        pool.shutdown(cancel_futures=True)


def foretold(folder: Path) -> set[Move]:
    """Return the moves that `holdfast check` says would delete a claim of a repository."""
    result = CliRunner().invoke(command, [str(folder), "--output=json", "--strict"], catch_exceptions=False)
    assert result.stdout, result.stderr
    findings = json.loads(result.stdout)["findings"]
    assert result.exit_code == (1 if findings else 0)
    return {
        move
        for finding in findings
        for words, moves in WORDS.get(finding["rule"], {}).items()
        if words in finding["message"]
        for move in moves
    }


@pytest.mark.parametrize("name", ROWS)
def test_the_engine_deletes_a_claim_exactly_when_check_says_so(
    trials: dict[str, Future[Trial]], name: str
) -> None:
    trial = trials[name].result()
    assert trial.deleted_by == ROWS[name][1].deleted_by, "the engine does not do what the row says"

    trial.repository.git("switch", "--detach", trial.first_revision)

    assert foretold(trial.repository.folder) == trial.deleted_by, "check does not say what the engine does"
