"""Listings that are large, appended to each other, or of the wrong place."""

import json
import time

import pytest

from function.cli.orphans import listing as reader
from tests.day_two.listings import aws_entry, kubectl_get, listed, listing, run
from tests.shared import ROOT
from tests.world import World, bucket

EXAMPLE = ROOT / "examples/day-two/orphans"
CLAIMS = (EXAMPLE, ROOT / "examples/shop/environment.yaml")
ENTRIES = json.loads((EXAMPLE / "aws-resources.json").read_text())["ResourceTagMappingList"]
LOST = ["hf-shop-scans-1fb9a7ff5ef6ae81", "hf-shop-orders-8b9c89846da79382"]
WRONG = "must be of the wrong region or account"


def aws(entries):
    return json.dumps({"ResourceTagMappingList": entries}, indent=4) + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_listings_appended_to_one_file_are_all_read(encoding):
    appended = b"".join(aws([entry]).encode(encoding) for entry in ENTRIES)

    assert listed(run("--cloud", "-", *CLAIMS, stdin=appended)) == LOST


@pytest.mark.slow
def test_a_hundred_thousand_resources_are_read_in_seconds(tmp_path):
    tags = {f"cost-allocation-{number}": "some-team-or-other" for number in range(6)}
    page = aws([aws_entry(f"arn:aws:s3:::other-{number}", tags) for number in range(1000)])
    file = tmp_path / "cloud.json"
    file.write_text(page * 100 + aws(ENTRIES))
    assert file.stat().st_size > 85 << 20

    start = time.process_time()
    result = run("--cloud", file, *CLAIMS)

    assert listed(result) == LOST
    assert time.process_time() - start < 15


@pytest.mark.parametrize(("limit", "text"), [("MAX_JSON_BYTES", "[]"), ("MAX_YAML_BYTES", "- a")])
def test_a_listing_past_its_limit_is_refused_with_the_limit(monkeypatch, limit, text):
    monkeypatch.setattr(reader, limit, 1 << 20)

    result = run("--cloud", "-", *CLAIMS, stdin=text + " " * (1 << 20))

    assert (result.exit_code, "larger than the limit of 1 MiB" in result.stderr) == (1, True)


def test_a_listing_that_is_not_there_is_named(tmp_path):
    result = run("--cloud", tmp_path / "gone.json", *CLAIMS)

    assert (result.exit_code, "gone.json: cannot be read: No such file" in result.stderr) == (1, True)


def compare(tmp_path, cloud, world, status=True):
    (tmp_path / "cloud.json").write_text(json.dumps(cloud))
    return run("--cloud", tmp_path / "cloud.json", "-", stdin=json.dumps(kubectl_get(world, status=status)))


def with_bucket(world, name):
    world.apply(bucket(name))
    world.settle()
    return world


@pytest.mark.parametrize("status", [True, False], ids=["live", "from-git"])
def test_an_empty_listing_does_not_pass_while_there_are_claims(tmp_path, world, status):
    result = compare(tmp_path, [], with_bucket(world, "invoices"), status)

    assert (result.exit_code, WRONG in result.stderr, "0 of 0" in result.stderr) == (1, True, False)
    assert "BucketClaim shop/invoices" in result.stderr


def test_a_listing_with_only_other_stores_fails_for_live_claims_and_warns_for_those_from_git(tmp_path, world):
    other = listing(with_bucket(World(world.provider), "scans"))
    with_bucket(world, "invoices")

    live, from_git = (compare(tmp_path, other, world, status) for status in (True, False))

    assert (live.exit_code, WRONG in live.stderr) == (1, True)
    assert (from_git.exit_code, "may be of the wrong region" in from_git.stderr) == (0, True)


def test_an_empty_listing_passes_when_there_are_no_claims(tmp_path, world):
    result = compare(tmp_path, [], world)

    assert (result.exit_code, result.stderr.splitlines()[-1]) == (0, "Orphans: 0 of 0 stores")


def test_a_tag_that_is_half_an_emoji_is_printed_as_an_escape():
    text = aws(ENTRIES).replace('"billing"', r'"bill\ud83d"')

    for output in ("table", "yaml"):
        result = run("--cloud", "-", *CLAIMS, "-o", output, stdin=text)
        assert result.exit_code == 0, result.stderr
        assert output == "yaml" or r"bill\ud83d" in result.stdout
