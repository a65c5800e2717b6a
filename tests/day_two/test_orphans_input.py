"""Listings as people save them give the same answer, and anything else a message that names the cause."""

import json

import pytest
import yaml

from tests.day_two.listings import aws_entry, listed, run
from tests.shared import ROOT

EXAMPLE = ROOT / "examples/day-two/orphans"
LISTINGS = {"aws": EXAMPLE / "aws-resources.json", "gcp": EXAMPLE / "gcp-assets.json"}
ENVIRONMENTS = {"aws": ROOT / "examples/shop/environment.yaml", "gcp": ROOT / "examples/gcp"}
LOST = {
    "aws": ["hf-shop-scans-1fb9a7ff5ef6ae81", "hf-shop-orders-8b9c89846da79382"],
    "gcp": ["hf-shop-scans-17e9066bc5c6e2df", "hf-shop-orders-a5ef960c40b1fd2a"],
}
SAVED = {
    "as-it-is": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.encode("utf-16"),
    "tabs": lambda text: json.dumps(json.loads(text), indent="\t").encode(),
    "escaped-emoji": lambda text: text.replace("4711", r"\ud83d\ude00").encode(),
    "yaml": lambda text: yaml.safe_dump(json.loads(text)).encode(),
}


def against_the_example(cloud, *listings, stdin=None):
    options = [word for each in listings for word in ("--cloud", each)]
    return run(*options, EXAMPLE, ENVIRONMENTS[cloud], stdin=stdin)


@pytest.mark.parametrize("cloud", LISTINGS)
@pytest.mark.parametrize("saved", SAVED)
def test_the_example_has_two_orphans_however_it_was_saved(cloud, saved):
    result = against_the_example(cloud, "-", stdin=SAVED[saved](LISTINGS[cloud].read_text()))

    assert (result.exit_code, listed(result)) == (0, LOST[cloud])


def test_gcloud_without_a_format_and_aws_with_a_query_are_read_too():
    stream = yaml.safe_dump_all(json.loads(LISTINGS["gcp"].read_text()), explicit_start=True)
    bare = json.dumps(json.loads(LISTINGS["aws"].read_text())["ResourceTagMappingList"])

    assert listed(against_the_example("gcp", "-", stdin=stream)) == LOST["gcp"]
    assert listed(against_the_example("aws", "-", stdin=bare)) == LOST["aws"]


def test_listings_that_overlap_count_each_store_once():
    result = against_the_example("aws", LISTINGS["aws"], "-", stdin=LISTINGS["aws"].read_text())

    assert listed(result) == LOST["aws"]


def test_an_instance_that_is_listed_by_zone_and_project_number_is_still_placed():
    text = LISTINGS["gcp"].read_text().replace("projects/shop-prod/", "projects/123456789012/")

    result = against_the_example("gcp", "-", stdin=text.replace('"europe-west1"', '"europe-west1-b"'))

    assert listed(result) == LOST["gcp"]


@pytest.mark.parametrize(
    "arn",
    [
        "arn:aws:s3:eu-west-1:111122223333:accesspoint/reports",
        "arn:aws:eks:eu-west-1:111122223333:podidentityassociation/prod/a-1",
        "arn:aws:secretsmanager:eu-west-1:111122223333:secret:rds!db-1",
        "arn:aws:elasticache:eu-west-1:111122223333:cluster:hf-shop-sessions-001",
    ],
)
def test_other_resources_with_an_owner_id_are_no_stores(arn):
    text = json.dumps([aws_entry(arn, {"holdfast-owner-id": "0" * 32})])

    assert against_the_example("aws", LISTINGS["aws"], "-", stdin=text).stderr == "Orphans: 2 of 3 stores\n"


@pytest.mark.parametrize("token", ["NextToken", "PaginationToken"])
def test_one_page_of_a_longer_listing_is_warned_of(token):
    def notes(value):
        return against_the_example(
            "aws", "-", stdin=json.dumps({"ResourceTagMappingList": [], token: value})
        ).stderr

    assert ("only one page" in notes("abc"), "only one page" in notes("")) == (True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "<stdin>: is empty"),
        ('{"ResourceTagMappingList": [\n{"ResourceARN"', "<stdin>:2: not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("[]\nAn error occurred (ExpiredToken)", "<stdin>:2: not valid JSON"),
        (b"[\xe9]", "not UTF-8"),
        ("Unable to locate credentials.", "expected the JSON of"),
        ('{"Buckets": []}', "expected the JSON of"),
        ('{"ResourceTagMappingList": null}', "expected the JSON of"),
        ('["arn:aws:s3:::invoices"]', "expected the JSON of"),
        ('[\n{"ResourceARN": "invoices", "Tags": []}]', "<stdin>: entry 1: ResourceARN is not an ARN"),
        ('[{"ResourceARN": "arn:aws:s3:::invoices"}]', "Tags must be a list"),
        ('[{"ResourceARN": "arn:aws:s3:::invoices", "Tags": {"a": "b"}}]', "Tags must be a list"),
        ('[{"name": "//x", "assetType": "y", "ancestors": []}]', "`gcloud asset list` shows no labels"),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_anything_else_is_an_error_and_never_a_clean_bill(text, message):
    result = against_the_example("aws", "-", stdin=text)

    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kind: BucketClaim", "kind: Bucketclaim", 'did you mean "BucketClaim"'),
        ("owner: payments", "owner: payments\n  storagename: scans", 'did you mean "storageName"'),
    ],
)
def test_a_claim_with_a_slip_is_an_error_rather_than_an_orphan(old, new, message):
    text = (EXAMPLE / "claims.yaml").read_text().replace(old, new)

    result = run("--cloud", LISTINGS["aws"], "-", stdin=text)

    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr


def test_with_no_claims_everything_is_an_orphan_and_it_says_why():
    result = run("--cloud", LISTINGS["aws"], "-", stdin="apiVersion: v1\nkind: List\nitems: []\n")

    assert (len(listed(result)), "no storage claims" in result.stderr) == (3, True)


def test_standard_input_cannot_be_both_sides():
    assert run("--cloud", "-", "-", stdin="[]").exit_code == 64
