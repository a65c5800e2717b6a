"""How `holdfast check` grows with the size of a tree: `python -m benchmarks.check`.

It times the whole command, start-up included, and exits 1 if a document costs much more in the largest
tree than in a middling one. `check` runs the function once for claims that are alike, so the worst tree is
the varied one, in which no two are.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SHOP = Path(__file__).resolve().parent.parent / "examples/gitops/shop"
SIZES = {"clean": (1_250, 5_000, 20_000), "broken": (1_250, 5_000, 20_000), "varied": (300, 1_200)}
ROUNDS = 3
MOST_GROWTH = 1.5


def write_tree(folder: Path, documents: int, sort: str) -> None:
    """Write copies of the example app. A broken tree has no waves or guards, and crowds one namespace."""
    app = "---\n".join(
        file.read_text() for name in ("storage", "identity", "workload") for file in (SHOP / name).iterdir()
    )
    definitions = sorted(SHOP.parents[2].glob("package/configuration/*/*.yaml"))
    (folder / "definitions.yaml").write_text("".join(file.read_text() for file in definitions))
    environment = (SHOP / "definitions/environment.yaml").read_text()
    (folder / "environment.yaml").write_text(environment.replace("[shop]", '["*"]'))
    for number in range(documents // 3):
        if sort == "broken":
            text = re.sub(
                r"(invoices|checkout)\b", rf"\1-{number}", re.sub(r".*argocd.argoproj.io.*\n", "", app)
            )
        else:
            text = app.replace("namespace: shop", f"namespace: shop-{number}")
        if sort == "varied":
            text = text.replace("owner: payments", f"owner: team-{number}")
        (folder / f"app-{number}").mkdir()
        (folder / f"app-{number}/app.yaml").write_text(text)


def measure(folder: Path) -> tuple[float, float, dict[str, int]]:
    """Return processor seconds, peak megabytes and the report. Wall time would measure the neighbours."""
    command = [Path(sys.executable).with_name("holdfast"), "check", "--output=json", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, report


def main() -> int:
    print(f"{'tree':8}{'documents':>10}{'errors':>8}{'seconds':>9}{'MB':>6}")
    linear = True
    for sort, sizes in SIZES.items():
        cost = []
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                write_tree(Path(folder), size, sort)
                seconds, megabytes, report = min(
                    (measure(Path(folder)) for _ in range(ROUNDS)), key=lambda run: run[0]
                )
            assert bool(report["errors"]) == (sort == "broken"), report["errors"]
            cost.append(seconds / report["objects"])
            print(f"{sort:8}{report['objects']:>10}{report['errors']:>8}{seconds:>9.2f}{megabytes:>6.0f}")
        linear &= cost[-1] <= MOST_GROWTH * cost[-2]
    return 0 if linear else 1


if __name__ == "__main__":
    sys.exit(main())
