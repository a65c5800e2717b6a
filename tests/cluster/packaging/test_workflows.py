"""The GitHub workflows cannot run here, so actionlint reads them."""

import subprocess

from tests.cluster.harness.programs import tool
from tests.shared import ROOT


def actionlint(*arguments, text=None):
    return subprocess.run(
        [tool("actionlint"), *arguments], cwd=ROOT, input=text, capture_output=True, text=True
    )


def test_actionlint_accepts_the_workflows():
    done = actionlint(*(ROOT / ".github/workflows").glob("*.yml"))

    assert done.returncode == 0, done.stdout + done.stderr


def test_actionlint_would_notice_a_publish_job_that_waits_for_no_test():
    broken = (ROOT / ".github/workflows/publish.yml").read_text().replace("needs: test", "needs: tests")

    assert '"tests" which does not exist' in actionlint("-", text=broken).stdout
