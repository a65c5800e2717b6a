"""What `holdfast ceiling` says to input that it cannot use."""

import pytest

from tests.ceiling.support import ceiling, run
from tests.world import bucket, environment

OTHER_CLOUD = environment("gcp", "analytics")


@pytest.mark.parametrize(
    ("objects", "options", "says"),
    [
        ([bucket()], [], "found no EnvironmentConfig"),
        ([environment(), environment()], [], "also defined at"),
        ([environment(), OTHER_CLOUD], [], "--environment: holdfast (111122223333), analytics (shop-prod)"),
        ([environment()], ["--environment", "holdfst"], 'did you mean "holdfast"'),
        ([environment(aws={"accountId": 111122223333})], [], "data.aws.accountId"),
        ([environment() | {"data": None}], [], "data.name"),
        ([environment(), bucket(importName="*")], [], "spec.importName"),
        ([environment()], ["--allow", "*"], "is not like xray:PutTraceSegments"),
        ([environment()], ["--service-account", "a@b.iam.gserviceaccount.com"], "is for GCP"),
        ([OTHER_CLOUD], ["--allow", "s3:GetObject"], "is for AWS"),
        ([OTHER_CLOUD], ["--service-account", "allUsers"], "is not like NAME@"),
    ],
)
def test_unusable_input_is_refused_with_its_cause_and_no_policy(objects, options, says):
    result = run(*objects, options=options)

    assert result.exit_code in (1, 64)
    assert says in result.stderr
    assert result.stdout == ""


def test_one_environment_can_be_chosen_among_several():
    chosen = ceiling(environment(), OTHER_CLOUD, options=["--environment", "analytics"])

    assert chosen == ceiling(OTHER_CLOUD)
