"""`holdfast plan` and `holdfast check` refuse what they can already tell, and nothing else."""

import pytest
import yaml
from click.testing import CliRunner

from function.main import cli
from tests.accepted.steps import sized
from tests.world import bucket, cache, database, environment, identity, use

WINDOW = {"maintenanceWindow": {"day": "Sunday", "hour": 3}}


def with_databases(count):
    stores = [database(f"db-{number}") for number in range(count)]
    return [*stores, identity(*map(use, stores))]


def run(command, cloud, section, claims, *options):
    documents = [environment(cloud, **{cloud: section}), *claims]
    result = CliRunner().invoke(cli, [command, "-", *options], input=yaml.safe_dump_all(documents))
    return result.exit_code, " ".join(result.output.split()), result.stdout


@pytest.mark.parametrize("command", ["plan", "check"])
@pytest.mark.parametrize(
    ("cloud", "section", "claims", "message"),
    [
        ("aws", {"region": "ca-west-1"}, [database()], "db.t4g.small, which ca-west-1 does not offer"),
        ("aws", {"region": "eu-south-1"}, [cache(size="medium")], "which eu-south-1 does not offer"),
        ("aws", {}, [database(storageGB=20000)], "db.t4g.small takes at most 16384"),
        (
            "aws",
            {"database": sized(backupWindow="03:10-03:40")["database"] | WINDOW},
            [database(size="own")],
            "backupWindow overlaps the maintenance window",
        ),
        ("aws", {"kmsKeyArn": "arn:aws:kms:us-east-1:111122223333:key/1"}, [bucket()], "is in us-east-1"),
        (
            "aws",
            {"kmsKeyArn": "arn:aws-cn:kms:eu-west-1:111122223333:key/1"},
            [bucket()],
            "start with arn:aws:",
        ),
        ("aws", {"region": "eu-west-1a"}, [bucket()], "and not a zone"),
        ("gcp", {"region": "europe-west1-b"}, [bucket()], "and not a zone"),
        ("gcp", {}, [cache(version="8")], "Memorystore offers Redis up to 7.2"),
        ("gcp", {"project": "example.com:ledger"}, [bucket()], "a domain-scoped project"),
        ("gcp", {}, with_databases(21), "lists 21 databases; IAM's limit for an identity is 20"),
    ],
)
def test_what_the_cloud_would_refuse_fails_the_command(command, cloud, section, claims, message):
    code, output, _ = run(command, cloud, section, claims)

    assert (code, message in output) == (1, True), output


def test_twenty_databases_fit_one_identity():
    assert "IAM's limit" not in run("check", "gcp", {}, with_databases(20))[1]


@pytest.mark.parametrize(
    ("section", "claim"),
    [
        ({"database": WINDOW}, database()),
        ({}, database(storageGB=500, version="16.2")),
        ({}, database(storageGB=3277)),
        ({}, cache(version="8.0.1")),
        ({"region": "eusc-de-east-1"}, database()),
    ],
)
def test_what_holdfast_puts_right_is_planned_as_ready_and_as_no_change_from_itself(section, claim, tmp_path):
    old = tmp_path / "old.yaml"
    old.write_text(yaml.safe_dump_all([environment(aws=section), claim]))

    code, output, _ = run("plan", "aws", section, [claim], "--from", str(old))

    assert (code, "No change" in output) == (0, True), output
    assert run("plan", "aws", section, [claim])[0] == 0


def test_plan_warns_of_an_empty_tag():
    code, output, _ = run("plan", "aws", {}, [bucket(tags={"reviewed": ""})])

    assert (code, "Tags with an empty value are not sent: reviewed" in output) == (0, True)
