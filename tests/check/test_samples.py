"""The claims that the README and the manual show pass `check`."""

import re
import textwrap

import pytest
import yaml

from function.kinds.registry import CLAIM_KINDS
from tests.check.trees import CLAIMS, found, run
from tests.shared import ROOT
from tests.test_manual import PAGES


def claims_on(page):
    blocks = re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    samples = (
        textwrap.dedent(each) for each in blocks if re.search(r"^ *kind: \w+Claim$", each, re.MULTILINE)
    )
    return [each for text in samples for each in yaml.safe_load_all(text) if each.get("kind") in CLAIM_KINDS]


@pytest.mark.parametrize("environment", ["examples/shop/environment.yaml", "examples/gcp", None])
def test_the_readmes_claims_have_not_even_a_warning(environment):
    paths = [ROOT / environment] if environment else []
    result = run("-", *paths, "--strict", documents=claims_on(ROOT / "README.md"))
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", list(filter(claims_on, PAGES)), ids=lambda page: page.name)
def test_the_manuals_claims_have_no_error(page):
    claims = claims_on(page)
    # A sample with no apiVersion is an excerpt, which leaves out the prune guard too.
    options = [] if all("apiVersion" in each for each in claims) else ["--ignore", "claim-guard"]
    results = found(*({"apiVersion": CLAIMS, **each} for each in claims), options=options)
    assert [each for each in results if each.startswith("error")] == []
