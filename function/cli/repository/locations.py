"""Turns the paths and the revision that the user gave into places in checkouts."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from function.cli.repository import git
from function.cli.repository.checkout import Checkout
from function.cli.repository.documents import InputError
from function.cli.repository.starts import Location
from function.cli.repository.surroundings import Top


def in_work_tree(paths: Iterable[str]) -> list[Location]:
    """Each path's repository is its Git work tree, or else the working directory if that holds it."""
    here, of_work_tree = Path.cwd(), cache(Checkout.of_work_tree)
    found = []
    for given in paths:
        path = Path(os.path.realpath(given))
        folder = path if os.path.isdir(path) else path.parent  # noqa: PTH112 - is_dir may raise
        written_in = git.top_of(Path(os.path.abspath(given)).parent)  # noqa: PTH100 - links must stay
        if given != "-" and written_in and not path.is_relative_to(written_in.resolve()):
            raise InputError("is a link to outside its repository; give the path that it leads to", given)
        shown_from = None if Path(given).is_absolute() else here
        if given != "-" and (top := git.top_of(folder)):
            checkout = of_work_tree(top, shown_from)
            if checkout.ignored & {path, *path.parents}:
                checkout = replace(checkout, ignored=frozenset())
        else:
            checkout = Checkout(here if folder.is_relative_to(here) else folder, shown_from=shown_from)
        found.append(Location(given, checkout, path))
    return found


def of_change(
    old_paths: Sequence[str], paths: Sequence[str], scratch: Path
) -> tuple[list[Location], list[Location]]:
    """Return the old and the new places. The old one may be given as a revision."""
    new = in_work_tree(paths)
    top = next((each.checkout.history for each in new if each.checkout.history), None)
    commits = {each: git.commit_of(top, each) if top else "" for each in old_paths}
    for each, commit in commits.items():
        exists = each == "-" or os.path.exists(each)  # noqa: PTH110 - Path.exists raises on an overlong name
        if exists and commit:
            # Otherwise a change could bring a folder of that name, and be compared with that.
            raise InputError(f"is both a path and a Git revision; write ./{each} if you mean the path", each)
        if not exists and not commit:
            hint = ", nor a Git revision; a shallow clone may lack it" if top else ""
            raise InputError(f"cannot be read: no such file or folder{hint}", each)
    revision, commit = next(((each, commit) for each, commit in commits.items() if commit), ("", ""))
    if not top or not commit:
        old = in_work_tree(old_paths)
        return old, [_without(each, old, new) for each in new]
    if len(old_paths) > 1 or any(each.is_pipe for each in new):
        raise InputError(
            f"the revision {revision} must be the only --from, and cannot be compared with a pipe"
        )
    checkout = Checkout.of_commit(top, commit, revision, scratch)
    # A path in another repository, such as the platform's environments, is the same on both sides.
    old = [
        Location(each.given, checkout, checkout.root / each.path.relative_to(top))
        if each.checkout.history == top
        else each
        for each in new
    ]
    for before, after in zip(old, new, strict=True):
        if not before.path.exists() and not after.path.exists():
            raise InputError(f"cannot be read: no such file or folder, here or in {revision}", after.given)
    return [replace(each, may_be_absent=True) for each in old], [
        replace(each, may_be_absent=True) for each in new
    ]


def _without(location: Location, old: Sequence[Location], new: Sequence[Location]) -> Location:
    """Leave out an old tree that lies inside the new one, as in `--from old .`."""
    inside = {each.path for each in old if each.path.is_relative_to(location.path)} - {
        each.path for each in new
    }
    checkout = replace(location.checkout, ignored=location.checkout.ignored | inside)
    return replace(location, checkout=checkout) if inside else location


def tops(locations: Sequence[Location]) -> list[Top]:
    """Return the folders from which an Application's path may count: a root, or one on the way from it."""
    found = (
        Top(each.checkout, folder)
        for each in locations
        if not each.is_pipe
        for folder in (*reversed(each.folder.parents), each.folder)
        if folder.is_relative_to(each.checkout.root)
    )
    return list(dict.fromkeys(found))
