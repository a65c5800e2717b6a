"""Fetches other people's bases and charts, if the user has allowed their address."""

import os
import re
import tempfile
import urllib.request
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

from function.cli.repository import programs
from function.cli.repository.built import Unseen
from function.cli.repository.checkout import Checkout
from function.cli.repository.documents import MAX_FILE_BYTES, InputError

# Kustomize takes these for remote: a URL, `git@host:path`, and GitHub without a scheme.
_REMOTE = re.compile(r"(git::)?([a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+[:/]|github\.com[:/])", re.IGNORECASE)
_REPOSITORY = re.compile(r"(?P<url>(\w+://)?.+?)(//|(?<=\.git)(/|$))(?P<path>.*)")
_OWNER_AND_NAME = re.compile(r"(?P<url>(\w+://[^/]+/|[^/:]+[:/])[^/]+/[^/]+)/?(?P<path>.*)")
_FILE = re.compile(r"https?://[^?]+\.(ya?ml|json)(\?.*)?", re.IGNORECASE)


class Base(NamedTuple):
    """A folder of a Git repository."""

    url: str
    path: str
    revision: str


def is_remote(reference: str) -> bool:
    return bool(_REMOTE.match(reference))


def base_of(reference: str) -> Base | None:
    """Split a kustomization's remote resource; None if it is a single file."""
    if _FILE.fullmatch(reference):
        return None
    location, _, query = reference.removeprefix("git::").partition("?")
    location = re.sub(r"^github\.com[:/]", "https://github.com/", location)
    scheme, separator, rest = location.rpartition("://")
    if match := _REPOSITORY.fullmatch(rest):
        url = scheme + separator + match["url"]
    elif match := _OWNER_AND_NAME.fullmatch(location):
        url = match["url"]
    else:
        return None
    options = parse_qs(query)
    return Base(url, match["path"], (options.get("ref") or options.get("version") or [""])[0])


def matches(address: str, patterns: Sequence[str]) -> bool:
    """With `..`, an address could start as the pattern does and still lead elsewhere."""
    return "/../" not in f"/{unquote(address)}/" and any(fnmatchcase(address, each) for each in patterns)


def not_fetched(address: str, what: str, version: str = "") -> Unseen:
    return Unseen(address, f"a remote {what}" + (f", at {version}" if version else ""), fetchable=True)


class Downloader:
    """Each method returns None for an address that the user has not allowed. Nothing is fetched twice."""

    def __init__(self, allowed: Sequence[str], scratch: Path) -> None:
        self._allowed, self._scratch = allowed, scratch
        self._fetched: dict[tuple[str, str], Checkout] = {}

    def repository(self, address: str, url: str, revision: str) -> Checkout | None:
        def fetch(folder: Path) -> None:
            # A Git hook's variables would send these commands to the user's own repository.
            local = programs.run(["git", "rev-parse", "--local-env-vars"]).decode().split()
            environ = {name: value for name, value in os.environ.items() if name not in local}
            environ |= {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git", "GIT_TERMINAL_PROMPT": "0"}
            for step in (
                ["init", "--quiet"],
                ["fetch", "--quiet", "--depth=1", "--", url, revision or "HEAD"],
                ["checkout", "--quiet", "FETCH_HEAD"],
            ):
                programs.run(["git", *step], folder, environ)

        return self._once(address, url, revision, fetch)

    def chart(self, repository: str, name: str, version: str) -> tuple[Checkout, Path] | None:
        address = chart_address(repository, name)

        def fetch(folder: Path) -> None:
            where = ["--", address] if address.startswith("oci://") else [f"--repo={repository}", "--", name]
            environ = {**os.environ, "HELM_PLUGINS": str(folder / "nowhere")}
            programs.run(["helm", "pull", "--untar", f"--version={version}", *where], folder, environ)

        fetched = self._once(address, address, version, fetch)
        return (fetched, next(fetched.root.glob("*/Chart.yaml")).parent) if fetched else None

    def file(self, url: str) -> bytes | None:
        def fetch(folder: Path) -> None:
            try:
                with urllib.request.urlopen(url, timeout=programs.MAX_SECONDS) as response:
                    (folder / "file").write_bytes(response.read(MAX_FILE_BYTES + 1))
            except (OSError, ValueError) as error:
                raise InputError(str(error)) from None

        fetched = self._once(url, url, "", fetch) if url.startswith(("https://", "http://")) else None
        return fetched.read(fetched.root / "file") if fetched else None

    def _once(self, address: str, url: str, version: str, fetch: Callable[[Path], None]) -> Checkout | None:
        if not matches(address, self._allowed):
            return None
        if (url, version) not in self._fetched:
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            try:
                fetch(folder)
            except InputError as error:
                raise InputError(f"cannot be fetched: {error.message}", address) from None
            self._fetched[url, version] = Checkout(folder, f"{url}@{version or 'HEAD'}:")
        return self._fetched[url, version]


def chart_address(repository: str, name: str) -> str:
    """Argo CD writes a registry without its scheme."""
    repository = repository if "://" in repository else f"oci://{repository}"
    return f"{repository.rstrip('/')}/{name}".rstrip("/")
