"""What the clouds and their providers do, stated without reference to Holdfast.

The in-memory cloud runs on these tables, so a fact that the product lacks or has wrong fails a test.
`test_sources.py` holds the tables against the clouds' API models and our captures of the real provider.
"""

from tests.facts import aws, gcp

FACTS = {each.type: each for each in (*aws.TYPES, *gcp.TYPES)}


def facts_of(api_version, kind):
    assert (api_version, kind) in FACTS, (
        f"the in-memory cloud does not know {kind} of {api_version}. "
        "Describe it in tests/facts/aws.py or gcp.py, from its CRD and the cloud's API model"
    )
    return FACTS[api_version, kind]
