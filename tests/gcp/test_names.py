"""Whatever a claim is called and however it is tagged, GCP accepts its names and labels."""

import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from function.api import names
from function.api.environment import parse_environment
from function.cli.repository.claim_index import fresh_context
from function.clouds.gcp.labels import as_label, labels
from function.kinds.registry import REGISTRY, parse_claim
from tests.world import bucket, cache, database, environment, identity, use

seeded = settings(max_examples=50, derandomize=True, database=None, deadline=None)


def joined(pieces, least=1, most=63):
    return st.lists(st.sampled_from(pieces), min_size=least, max_size=30).map(lambda p: "".join(p)[:most])


_PIECES = ["a", "7", "a-b", "a--b", "google", "g00gle", "goo", "gooogle", "gle", "x" * 20]
namespaces = joined(_PIECES).map(lambda name: name.rstrip("-"))
claim_names = joined([*_PIECES, "a.b"]).map(lambda name: name.rstrip("-."))
projects = st.integers(6, 30).map(lambda length: "p" * length)
_TAG_PIECES = [*"aA1 ._:/=+@-éЖİK", "goog-", "holdfast", "Holdfast.", "owner", "-id", "x" * 40]


def _allowed(key):
    return key.lower() != "owner" and not key.lower().startswith("holdfast-")


tags = st.lists(
    st.tuples(joined(_TAG_PIECES, most=128).filter(_allowed), joined(_TAG_PIECES, 0, 256)),
    max_size=20,
    unique_by=lambda tag: tag[0].lower(),
).map(dict)


def context_of(manifest, **data):
    config = parse_environment(environment("gcp", **data)["data"])
    return fresh_context(parse_claim(manifest), config)


def first_part(manifest, **data):
    return next(wave[0] for wave in REGISTRY.describe(context_of(manifest, **data)).waves if wave)


@seeded
@given(namespaces, claim_names, projects)
@example("goo", "gle", "shop-prod")
@example("n" * 63, "c" * 63, "p" * 30)
def test_every_store_name_is_one_that_its_service_accepts(namespace, name, project):
    bucket_name, cache_name, database_name = (
        first_part(make(name, namespace), gcp={"project": project}).cloud_name
        for make in (bucket, cache, database)
    )

    assert re.fullmatch(r"[a-z0-9][a-z0-9-]{1,61}[a-z0-9]", bucket_name)
    assert not re.search(r"^goog|g[o0]{2,}gle", bucket_name)
    assert re.fullmatch(r"[a-z][a-z0-9-]{0,38}[a-z0-9]", cache_name)
    assert re.fullmatch(r"[a-z][a-z0-9-]*[a-z0-9]", database_name)
    assert len(f"{project}:{database_name}") <= 98


@seeded
@given(namespaces, claim_names, projects, joined(["a", "Ж", "語", "a b"]))
@example("n" * 63, "c" * 63, "p" * 30, "語" * 63)
def test_every_account_fits_iam_and_postgres(namespace, name, project, owner):
    context = context_of(identity(name=name, namespace=namespace, owner=owner), gcp={"project": project})

    blueprint = REGISTRY.describe(context)

    [account] = blueprint.waves[0]
    assert re.fullmatch(r"[a-z][a-z0-9-]{4,28}[a-z0-9]", account.cloud_name)
    assert account.cloud_name.endswith(context.owner_id[:16]), "fewer digits could be searched for"
    assert len(blueprint.outputs["databaseUser"]) <= 63
    assert len(account.fields["displayName"].encode()) <= 100
    assert len(account.fields["description"].encode()) <= 256


def test_a_bucket_whose_name_had_to_be_respelled_can_still_be_granted(world):
    store = bucket("google-exports")

    claim = world.up(store, identity(use(store)))

    assert claim.asked("access/bucket/google-exports/write/")["bucket"].startswith("hf-shop-gxxgle-exports-")


@seeded
@given(tags, tags)
@example({"cost_center": "mine", "cost.center": "mine"}, {"Cost Center": "4711"})
@example({"holdfast.owner-id": "x", "holdfast owner id": "x", "goog-terraform-provisioned": "x"}, {})
def test_every_tag_becomes_a_valid_label_and_none_overrides_one_with_more_authority(mine, theirs):
    context = context_of(bucket("a.b", storageName="data", tags=mine), tags=theirs)

    converted = labels(context)

    assert len(converted) == len(context.tags) <= 62, (
        "the provider and a restore each add one, and 64 are allowed"
    )
    for key, value in converted.items():
        assert re.fullmatch(r"(?!goog)[a-z][a-z0-9_-]{0,62}", key)
        assert re.fullmatch(r"[a-z0-9_-]{0,63}", value)
    assert labels(context_of(bucket("a.b", storageName="data"), tags=theirs)).items() <= converted.items()
    assert {key: value for key, value in converted.items() if re.match("holdfast-|owner$", key)} == {
        names.TAG_OWNER_ID: context.owner_id,
        names.TAG_ENVIRONMENT: "prod",
        names.TAG_NAMESPACE: "shop",
        names.TAG_KIND: "bucketclaim",
        names.TAG_CLAIM: "a_b",
        names.TAG_STORAGE_NAME: "data",
        names.TAG_OWNER: "payments",
    }


@seeded
@given(claim_names)
def test_a_claims_name_can_be_read_back_from_its_label(name):
    assert as_label(name).replace("_", ".") == name


def test_owners_that_differ_only_outside_the_label_alphabet_stay_apart():
    assert as_label("Платежи") != as_label("Продажи")
