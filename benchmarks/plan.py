"""What `holdfast plan` costs for each claim: `python -m benchmarks.plan [--sizes 200,1000]`.

It times the whole command, start-up included, and exits 1 if a target is missed.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
ENVIRONMENTS = {"aws": EXAMPLES / "shop/environment.yaml", "gcp": EXAMPLES / "gcp/environment.yaml"}
SIZES = (200, 1_000, 5_000)
FROM_SIZE = 400
MOST_MILLISECONDS = 40
MOST_MEGABYTES = 400
MOST_GROWTH = 1.25


class Run(NamedTuple):
    claims: int
    # Of processor time. Wall time would measure the neighbours.
    seconds: float
    megabytes: float

    @property
    def milliseconds(self) -> float:
        return 1000 * self.seconds / self.claims


def write_tree(folder: Path, cloud: str, claims: int, *, crowded: bool, cost_center: str = "4711") -> int:
    """Write copies of the shop's four claims, and return how many claims that made."""
    files = sorted((EXAMPLES / "shop/claims").iterdir())
    app, apps = "---\n".join(file.read_text() for file in files), max(claims // len(files), 1)
    environment = ENVIRONMENTS[cloud].read_text().replace("[shop]", '["*"]').replace("4711", cost_center)
    folder.mkdir()
    (folder / "environment.yaml").write_text(environment)
    for number in range(apps):
        if crowded:
            text = re.sub(r"(invoices|sessions|orders|checkout)\b", rf"\1-{number}", app)
        else:
            text = app.replace("namespace: shop", f"namespace: shop-{number}")
        (folder / f"app-{number}.yaml").write_text(text)
    return apps * len(files)


def measure(claims: int, *arguments: str | Path) -> tuple[Run, str]:
    """Run `holdfast plan`, and return what it cost and what it printed."""
    command = [Path(sys.executable).with_name("holdfast"), "plan", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, output[-2000:]
    return Run(claims, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024), output


def plan(cloud: str, size: int, *, crowded: bool) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "tree")
        run, output = measure(write_tree(tree, cloud, size, crowded=crowded), tree)
    assert output.count(": Ready\n") == run.claims
    return run


def plan_from(cloud: str, size: int, *, crowded: bool) -> Run:
    """Change one of the environment's tags, which reaches every claim."""
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        write_tree(old, cloud, size, crowded=crowded)
        claims = write_tree(new, cloud, size, crowded=crowded, cost_center="4712")
        run, output = measure(claims, "--from", old, new)
    assert f"touches {claims} claims" in output, output[-2000:]
    return run


def shown(command: str, cloud: str, run: Run) -> Run:
    figures = f"{run.claims:>8}{run.seconds:>9.1f}{run.milliseconds:>12.1f}{run.megabytes:>6.0f}"
    print(f"{command:13}{cloud:6}{figures}", flush=True)
    return run


def misses(runs: list[Run]) -> list[str]:
    """Judge runs of rising size. Only the largest is held to the time, since start-up swamps a small one."""
    largest, before = runs[-1], runs[-2:][0]
    targets = {
        f"{MOST_MILLISECONDS} ms a claim": largest.milliseconds <= MOST_MILLISECONDS,
        f"{MOST_MEGABYTES} MB": largest.megabytes < MOST_MEGABYTES,
        "linear growth": largest.milliseconds <= MOST_GROWTH * before.milliseconds,
    }
    return [target for target, met in targets.items() if not met]


def _sizes(text: str) -> list[int]:
    return sorted(map(int, text.split(",")))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=_sizes, default=SIZES, help="numbers of claims, with commas between")
    parser.add_argument("--from-size", type=int, default=FROM_SIZE, help="claims for plan --from; 0 skips it")
    parser.add_argument("--cloud", choices=ENVIRONMENTS, help="only this one")
    parser.add_argument("--crowded", action="store_true", help="put every claim in one namespace")
    options = parser.parse_args()
    print(f"{'command':13}{'cloud':6}{'claims':>8}{'seconds':>9}{'ms a claim':>12}{'MB':>6}")
    missed = []
    for cloud in [options.cloud] if options.cloud else ENVIRONMENTS:
        runs = [shown("plan", cloud, plan(cloud, size, crowded=options.crowded)) for size in options.sizes]
        missed += [f"Missed on {cloud}: {target}" for target in misses(runs)]
        if options.from_size:
            shown("plan --from", cloud, plan_from(cloud, options.from_size, crowded=options.crowded))
    print("\n".join(missed) or "Every target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
