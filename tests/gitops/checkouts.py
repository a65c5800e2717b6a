"""Scratch Git repositories that hold the example bucket."""

import os
import subprocess

from tests.shared import ROOT

GUARD = "  annotations:\n    argocd.argoproj.io/sync-options: Prune=false,Delete=false\n"
BUCKET = (ROOT / "examples/shop/claims/bucket.yaml").read_text().replace("spec:", f"{GUARD}spec:")
ENVIRONMENT = (ROOT / "examples/shop/environment.yaml").read_text()
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
}


def bucket(name):
    return BUCKET.replace("name: invoices", f"name: {name}")


SHOP = {"environment.yaml": ENVIRONMENT, "invoices.yaml": BUCKET, "scans.yaml": bucket("scans")}


def git(folder, *arguments):
    command = ["git", "-C", folder, *arguments]
    return subprocess.check_output(command, env=os.environ | GIT_ENV, text=True).strip()


def stage(folder, files):
    """Write files, and delete those that are None."""
    for name, text in files.items():
        path = folder / name
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
    git(folder, "add", "--all")


def commit(folder, files):
    stage(folder, files)
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Change")
    return git(folder, "rev-parse", "HEAD")


def new_repository(folder):
    folder.mkdir()
    git(folder, "init", "--quiet", "--initial-branch", "main")
    return folder
