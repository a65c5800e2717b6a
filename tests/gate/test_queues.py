"""`check`, `plan`, `plan --from` and `render` treat a queue as they treat any store."""

from dataclasses import replace

import pytest
import yaml

from function.api import names
from function.claims.kind import Registry
from function.kinds.registry import REGISTRY
from tests.gate.repositories import annotated, flux, source
from tests.world import CLOUDS, armed, environment, identity, queue, use

QUEUE_KINDS = {"aws": "Queue", "gcp": "Subscription"}


@pytest.fixture(params=CLOUDS)
def cloud(request):
    return request.param


@pytest.fixture
def change(repository, cloud):
    def change(old, new):
        config = environment(cloud)
        return repository.commit({"a.yaml": [config, *old]}).change({"a.yaml": [config, *new]})

    return change


def shared(level):
    return queue(shareWith=[{"namespace": "audit", "level": level}])


def borrower(level):
    return identity(use(queue(), level, namespace="shop"), name="reports", namespace="audit")


def reading(key):
    reference = {"secretKeyRef": {"name": "jobs-queue", "key": key}}
    spec = {"containers": [{"name": "worker", "env": [{"name": "QUEUE", "valueFrom": reference}]}]}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "worker", "namespace": "shop"},
        "spec": spec,
    }


def findings(repository, rule):
    found = yaml.safe_load(repository.run("check", ".", "--output", "json").stdout)["findings"]
    return [each for each in found if each["rule"] == rule]


def under_flux(cloud, *objects):
    """Return a repository whose variables only the cluster knows."""
    variables = {"substituteFrom": [{"kind": "Secret", "name": "settings"}]}
    sync = [source(), flux("shop", "./shop", postBuild=variables)]
    return {"sync.yaml": sync, "shop/a.yaml": [environment(cloud), *objects]}


@pytest.mark.parametrize(
    ("claim", "fate"), [(queue, "retained"), (lambda **s: armed(queue(**s)), "DESTROYED")]
)
def test_plan_shows_what_deleting_the_claim_does_to_both_queues(repository, cloud, claim, fate):
    result = repository.write({"a.yaml": [environment(cloud), claim(deadLetterAfter=5)]}).run("plan", ".")

    rows = [line.split() for line in result.stdout.splitlines()]
    assert (result.exit_code, rows[0]) == (0, ["QueueClaim", "shop/jobs:", "Ready"])
    queues = [(row[2].endswith("-dead"), row[3]) for row in rows if row[1] == QUEUE_KINDS[cloud]]
    assert queues == [(False, fate), (True, fate)]


def test_render_prints_the_first_wave(repository):
    repository.write({"queue.yaml": queue(), "environment.yaml": environment("gcp")})

    result = repository.run("render", "queue.yaml", "-e", "environment.yaml")

    assert [each["kind"] for each in yaml.safe_load_all(result.stdout)] == ["QueueClaim", "Topic"]


def test_removing_a_queue_needs_approval_whether_it_is_retained_or_destroyed(change):
    assert change([queue()], []) == (2, ["retain jobs"])
    assert change([armed(queue())], []) == (2, ["destroy jobs"])


def test_arming_is_pointed_out(change, repository):
    assert change([queue()], [armed(queue())]) == (0, ["update jobs"])
    assert "it becomes armed" in repository.said


def test_a_shorter_retention_is_refused_until_confirmed_and_then_needs_approval(change, repository):
    shorter = queue(retentionDays=2)

    assert change([queue()], [shorter]) == (1, ["refused jobs"])
    assert f'{names.CONFIRM_EXPIRY}: "2"' in repository.said
    assert change([queue()], [annotated(shorter, {names.CONFIRM_EXPIRY: "2"})]) == (2, ["update jobs"])
    assert change([queue()], [queue(retentionDays=7)]) == (0, ["update jobs"])


@pytest.mark.parametrize(("field", "status"), [("retentionDays", 2), ("visibilityTimeoutSeconds", 0)])
def test_an_unknown_variable_needs_approval_only_where_it_could_lose_messages(repository, field, status):
    repository.commit(under_flux("aws", queue()))

    assert repository.change(under_flux("aws", queue(**{field: "${N}"}))) == (status, ["update jobs"])


def test_ordered_cannot_change_even_through_a_rename(change, repository):
    assert change([queue()], [queue(ordered=True)]) == (1, ["refused jobs"])
    assert "refused next" in change([queue()], [queue("next", storageName="jobs", ordered=True)]).changes
    assert "spec.ordered cannot change" in repository.said


def test_removing_dead_letter_after_deletes_nothing_even_when_armed(change, repository):
    assert change([armed(queue(deadLetterAfter=5))], [armed(queue())]) == (0, ["update jobs"])
    [claim] = repository.report["changes"]
    assert [(each["action"], each["key"]) for each in claim["resources"]] == [("update", "queue")]


def test_a_warning_that_the_edit_causes_is_shown(change, repository, cloud):
    change([queue(deadLetterAfter=5)], [queue()])

    assert ("cannot turn dead-lettering off" in repository.said) == (cloud == "aws")


def test_a_warning_that_the_claim_had_before_is_not_repeated(repository):
    def tree(**spec):
        return {"a.yaml": [environment(tags={"team": "all"}), queue(**spec)]}

    repository.commit(tree()).change(tree(tags={"team": "mine"}))
    assert "environment's tags win" in repository.said

    repository.commit({}).change(tree(tags={"team": "mine"}, retentionDays=7))
    assert "environment's tags win" not in repository.said


def test_withdrawing_a_share_shows_the_borrower_that_it_stalls(change, repository):
    before = [shared("ReadWrite"), borrower("Write")]

    assert change(before, [shared("Write"), borrower("Write")]) == (0, ["update jobs"])
    assert change(before, [queue(), borrower("Write")]) == (1, ["refused reports", "update jobs"])
    assert "it does not list namespace audit in shareWith" in repository.said


@pytest.mark.parametrize(
    ("offered", "asked", "fixes"),
    [
        ("Write", "Write", []),
        ("ReadWrite", "Write", []),
        ("Read", "Write", ["ReadWrite"]),
        ("Write", "Read", ["ReadWrite"]),
    ],
)
def test_check_asks_for_a_share_that_adds_to_what_is_offered(repository, offered, asked, fixes):
    repository.write({"a.yaml": [environment(), shared(offered), borrower(asked)]})

    lines = [each["fix"]["lines"] for each in findings(repository, "access-refused")]
    assert lines == [[f'- {{namespace: "audit", level: {level}}}'] for level in fixes]


def test_check_points_at_the_field_that_this_cloud_refuses(repository, cloud):
    claim = queue(retentionDays=20, visibilityTimeoutSeconds=5)
    repository.write({"environment.yaml": environment(cloud), "queue.yaml": claim})

    [finding] = findings(repository, "claim-invalid")

    line = (repository.top / "queue.yaml").read_text().splitlines()[finding["line"] - 1]
    assert line.strip() == {"aws": "retentionDays: 20", "gcp": "visibilityTimeoutSeconds: 5"}[cloud]


@pytest.mark.parametrize(
    ("spec", "levels"),
    [({"deadLetterAfter": 5}, []), ({}, ["error"]), ({"deadLetterAfter": "${N}"}, ["warning"])],
)
def test_the_secret_names_a_dead_letter_queue_only_if_there_is_one(repository, cloud, spec, levels):
    repository.write(under_flux(cloud, queue(**spec), reading("deadLetterQueue")))

    assert [each["severity"] for each in findings(repository, "secret-key")] == levels


@pytest.mark.parametrize("kind", REGISTRY.stores)
def test_a_wrong_key_of_any_kinds_secret_is_found_without_the_environment(repository, kind):
    spec = {"bindingName": "jobs-queue", **REGISTRY.stores[kind].example}
    repository.write({"a.yaml": [queue(**spec) | {"kind": kind}, reading("no-such-key")]})

    assert [each["severity"] for each in findings(repository, "secret-key")] == ["error"]


def test_a_kind_with_an_immutable_field_must_say_how_its_orphans_are_adopted():
    with pytest.raises(TypeError, match="QueueClaim does not say what ordered must be"):
        Registry([replace(REGISTRY.stores["QueueClaim"], adopting=None)], CLOUDS, ())
