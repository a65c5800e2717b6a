"""Finds the revision that a workflow's checkout is compared with, and fetches it if it is missing."""

import os
from contextlib import suppress
from typing import Any

import click

from function.cli.repository import programs


def find(event_name: str, event: dict[str, Any], asked: str) -> str:
    """Return what to give to `plan --from`."""
    if asked:
        return _fetched(asked)
    match event_name:
        case "pull_request":
            return _of_pull_request(event["pull_request"])
        case "merge_group":
            return _fetched(event["merge_group"]["base_sha"])
        case "push":
            return _of_push(event)
    raise click.ClickException(f"a {event_name} event has no base to compare with; set the input `from`")


def _of_pull_request(request: dict[str, Any]) -> str:
    head = request["head"]["sha"]
    if _git("rev-parse", "HEAD") == head:
        return _fork_point(request["base"]["sha"])
    # A shallow clone hides a commit's parents from everything but cat-file.
    header = _git("cat-file", "commit", "HEAD").partition("\n\n")[0]
    parents = [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]
    if parents[1:] != [head]:
        # Comparing some other commit, such as the base with itself, would pass anything.
        raise click.ClickException(
            "the checkout is not this pull request; check it out, or set the input `from`"
        )
    # The event's base.sha can be older than the commit that GitHub merged into.
    return _fetched(parents[0])


def _of_push(event: dict[str, Any]) -> str:
    if event.get("deleted"):
        return _git("rev-parse", "HEAD")
    if event["before"].strip("0"):
        return _fetched(event["before"])
    default = f"refs/heads/{event['repository']['default_branch']}"
    # The first push of all is compared with nothing, and a new branch with where it left the default.
    return os.devnull if event["ref"] == default else _fork_point(default)


def _fetched(revision: str) -> str:
    # A checkout has other branches only under origin/.
    for name in (revision, f"refs/remotes/origin/{revision.removeprefix('refs/heads/')}"):
        with suppress(click.ClickException):
            return _git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    # --depth would make a full clone shallow for the job's later steps.
    _fetch(["--depth=1"] if _is_shallow() else [], revision)
    return _git("rev-parse", "FETCH_HEAD^{commit}")


def _fork_point(revision: str) -> str:
    if _is_shallow():
        _fetch(["--unshallow"], _git("rev-parse", "HEAD"))
    return _git("merge-base", "HEAD", _fetched(revision))


def _is_shallow() -> bool:
    return _git("rev-parse", "--is-shallow-repository") == "true"


def _fetch(options: list[str], revision: str) -> None:
    try:
        _git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", *options, "--", "origin", revision)
    except click.ClickException as error:
        advice = "If the checkout keeps no credentials, give it `fetch-depth: 0`"
        raise click.ClickException(f"cannot fetch {revision}. {advice}. {error.message}") from None


def _git(*arguments: str) -> str:
    return programs.run(["git", *arguments]).decode(errors="replace").strip()
