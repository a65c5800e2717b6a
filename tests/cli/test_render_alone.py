"""`holdfast render` with a claim and no Composition."""

import pytest
from click.testing import CliRunner

from function.main import cli
from tests.shared import ROOT

CLAIMS = ROOT / "examples/shop/claims"
ENVIRONMENT = ROOT / "examples/shop/environment.yaml"
BUCKET = (CLAIMS / "bucket.yaml").read_text()


def render(*arguments, stdin=None):
    arguments = ["render", *arguments, "-e", ENVIRONMENT, "-e", CLAIMS, "-r"]
    return CliRunner().invoke(cli, list(map(str, arguments)), input=stdin)


@pytest.mark.parametrize("claim", sorted(CLAIMS.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_claim_renders_as_with_the_composition_that_ships(claim, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1_800_000_000.0)
    alone = render(claim)

    assert alone.exit_code == 0, alone.stderr
    assert alone.stdout == render(claim, ROOT / "package/configuration/compositions").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kind: BucketClaim", "kind: BucketClam", '(did you mean "BucketClaim"?) is not a Holdfast claim'),
        ("/v1alpha1", "/v9", "/v9 is not a Holdfast claim, so give its COMPOSITION"),
        (
            "spec:",
            "spec:\n  crossplane: {compositionRef: {name: ours}}",
            "uses the Composition ours; give it",
        ),
        ("metadata:", "metadata:\n  annotations: {wave: 2}", "wave: must be text: put the value in quotes"),
        ("metadata:", "metadata:\n  labels: {live: yes}", "live: must be text: put the value in quotes"),
    ],
)
def test_a_claim_that_cannot_be_rendered_alone_is_told_what_to_change(old, new, message):
    result = render("-", stdin=BUCKET.replace(old, new))

    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
