"""The manual's links lead somewhere, and the README's plan is what the command prints."""

import re

import pytest
from click.testing import CliRunner

from function.main import cli
from tests.shared import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)

    assert broken == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()

    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_readmes_claims_give_the_readmes_plan():
    readme = PAGES[0].read_text()
    claims = re.search(r"```yaml\n(.*?)```", readme, re.DOTALL)[1]
    printed = re.search(r"\$ holdfast plan .*?\n(.*?)```", readme, re.DOTALL)[1]

    result = CliRunner().invoke(
        cli, ["plan", "-", str(ROOT / "examples/shop/environment.yaml")], input=claims
    )

    assert result.stdout == printed
