"""What Git knows of a repository: its top, its remotes, what it ignores, and its files at a revision."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from function.cli.repository import programs
from function.cli.repository.documents import InputError

_LINK, _SUBMODULE = b"120000", b"160000"


def top_of(folder: Path) -> Path | None:
    """Return the top of the work tree that a folder is in."""
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def remotes(top: Path) -> list[str]:
    return [
        os.fsdecode(url) for url in _ask(top, "config", "--get-regexp", r"^remote\..*\.url$").split()[1::2]
    ]


def ignored(top: Path) -> frozenset[Path]:
    """Return the files and folders that are in the work tree but will never be committed."""
    listing = _ask(top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return frozenset(top / os.fsdecode(name) for name in listing.split(b"\0") if name)


def submodules(top: Path, commit: str = "") -> dict[Path, str]:
    """Return the commit of each submodule by its path from the top, in a commit or else in the index."""
    listing = _ask(top, *(("ls-tree", "-rz", commit) if commit else ("ls-files", "-z", "--stage")))
    return {path: name for mode, name, path in _entries(listing) if mode == _SUBMODULE}


def commit_of(top: Path, revision: str) -> str:
    """Return the commit that a revision names, or "". `main...` is where HEAD has left main."""
    if revision.startswith("-") or not revision.isprintable():
        return ""
    if revision.endswith("..."):
        return _ask(top, "merge-base", revision.removesuffix("..."), "HEAD").decode().strip()
    return _ask(top, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").decode().strip()


def export(top: Path, commit: str, to: Path) -> None:
    """Write a commit's files. `git archive` and a checkout would let .gitattributes hide or rewrite some."""
    entries = list(_entries(programs.run(["git", "-C", str(top), "ls-tree", "-rz", commit])))
    links: dict[Path, bytes] = {}
    pipe = subprocess.PIPE
    with subprocess.Popen(["git", "-C", top, "cat-file", "--batch"], stdin=pipe, stdout=pipe) as git:
        assert git.stdin and git.stdout
        for mode, name, path in entries:
            if path.is_absolute() or ".." in path.parts:
                raise InputError(f"the commit {commit} has a file outside its tree: {path}")
            (to / path).parent.mkdir(parents=True, exist_ok=True)
            if mode == _SUBMODULE:
                (to / path).mkdir()
                if (top / path / ".git").exists() and commit_of(top / path, name):
                    export(top / path, name, to / path)
                continue
            git.stdin.write(f"{name}\n".encode())
            git.stdin.flush()
            size = git.stdout.readline().split()[2:]
            if not size:
                raise InputError(f"this clone lacks {path} of the commit {commit}")
            content = git.stdout.read(int(size[0]) + 1)[:-1]
            if mode == _LINK:
                links[to / path] = content
            else:
                (to / path).write_bytes(content)
    # Last, so that no file is written through one.
    for link, target in links.items():
        link.symlink_to(os.fsdecode(target))


def _entries(listing: bytes) -> Iterator[tuple[bytes, str, Path]]:
    """Yield the mode, object and path of each line of `ls-tree` or `ls-files --stage`."""
    for line in filter(None, listing.split(b"\0")):
        facts, _, path = line.partition(b"\t")
        mode, *rest = facts.split()
        yield mode, max(rest, key=len).decode(), Path(os.fsdecode(path))


def _ask(top: Path, *arguments: str) -> bytes:
    """Return nothing if Git has no answer, or is not installed."""
    with suppress(InputError):
        return programs.run(["git", "-C", str(top), *arguments])
    return b""
