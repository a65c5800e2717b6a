"""The one reader of manifests: what Argo CD or Flux would sync from some paths, built as they would build it.

A pull request is untrusted, so building runs no plug-in, reads nothing outside the repository, and fetches
only what the user allows.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from function.cli.output import note
from function.cli.repository import gaps, locations, starts
from function.cli.repository.discovery import Discovery, Roles
from function.cli.repository.documents import Document, InputError
from function.cli.repository.engines import Engine
from function.cli.repository.programs import Sandbox
from function.cli.repository.remote import Downloader
from function.cli.repository.starts import Location
from function.cli.repository.surroundings import Surroundings
from function.cli.repository.tools import Tools
from function.cli.repository.tree import Tree


@dataclass(frozen=True)
class Options:
    # For objects that name none.
    namespace: str = ""
    engine: Engine | None = None
    # Patterns of the addresses that may be fetched, and of those that hold no claims.
    fetch: Sequence[str] = ()
    no_claims: Sequence[str] = ()


def read(paths: Iterable[str | Path], options: Options = Options()) -> Tree:
    """Read files, folders and `-`. Raise `InputError` for failed builds, and list what is unseen."""
    with _tools(options) as tools:
        tree = _read(locations.in_work_tree(map(str, paths)), options, tools, Roles())
    _account_for(tree, options)
    return tree


def read_change(
    old_paths: Sequence[str], paths: Sequence[str], options: Options, *, approved: bool
) -> tuple[Tree, Tree]:
    """Read both sides of a change. The old one may be a Git revision of the same paths.

    An old tree that fails to build passes only if `approved`; otherwise nobody could merge its repair.
    """
    with _tools(options) as tools:
        before, after = locations.of_change(old_paths, paths, tools.scratch)
        old = _read(before, options, tools, Roles())
        new = _read(after, options, tools, old.roles)
    _account_for(new, options)
    failures = gaps.failures(gaps.unmarked(old.gaps, options.no_claims))
    if failures and not approved:
        advice = "The old tree cannot be built. Compare with the last one that could, or review and approve."
        raise InputError("\n".join([*failures, advice]))
    if failures:
        note("Warning: the old tree cannot be built, so the plan does not show what that part of it loses")
    # Split both trees into the same clusters, or a claim would seem to move when a cluster is added.
    old.forks = new.forks = old.forks | new.forks
    return old, new


def load(paths: Iterable[str | Path], options: Options = Options()) -> list[Document]:
    """Return the objects that `read` finds, each in the namespace that it is synced to."""
    return [manifest.applied for manifest in read(paths, options).manifests]


@contextmanager
def _tools(options: Options) -> Iterator[Tools]:
    with tempfile.TemporaryDirectory(prefix="holdfast-") as name:
        scratch = Path(os.path.realpath(name))
        yield Tools(Sandbox(), Downloader(options.fetch, scratch), scratch)


def _read(given: Sequence[Location], options: Options, tools: Tools, before: Roles) -> Tree:
    around = Surroundings(tools, locations.tops(given))
    found, roles = Discovery(around, options.engine, options.namespace, before).run(starts.find(given))
    checkouts = dict.fromkeys(each.checkout for each in given if not each.is_pipe)
    found.gaps += gaps.of_whole_tree(found.manifests, checkouts, roles.urls, before.urls)
    return Tree(found, roles, options.engine)


def _account_for(tree: Tree, options: Options) -> None:
    unmarked = gaps.unmarked(tree.gaps, options.no_claims)
    if failures := gaps.failures(unmarked):
        raise InputError("\n".join(failures))
    for line in gaps.listing(unmarked):
        note(line)
