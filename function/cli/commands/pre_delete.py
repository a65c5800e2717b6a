"""`holdfast pre-delete`: the chart's uninstall hook, which runs in a Pod.

Helm would remove the function and the providers while there is still work for them. This refuses while there
is, and otherwise lifts the ClusterUsages that keep Helm from removing them.
"""

import json
import ssl
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

GUARDS = "/apis/protection.crossplane.io/v1beta1/clusterusages"
METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
PAGE = 500
MOST_LISTED = 100


class ApiServer:
    """The cluster's API, as the Pod's ServiceAccount."""

    def __init__(self, host: str, port: int, credentials: Path) -> None:
        self._root = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
        self._token = (credentials / "token").read_text()
        self._tls = ssl.create_default_context(cafile=credentials / "ca.crt")

    def call(self, path: str, method: str = "GET", accept: str = "application/json") -> Any:
        """Return the answer, or None for 404. Other failures raise: an unread list is not an empty one."""
        headers = {"Authorization": f"Bearer {self._token}", "Accept": accept}
        request = urllib.request.Request(self._root + path, headers=headers, method=method)
        try:
            with urllib.request.urlopen(request, context=self._tls, timeout=60) as response:
                return json.load(response)
        except OSError as error:
            if isinstance(error, urllib.error.HTTPError) and error.code == 404:
                return None
            raise click.ClickException(f"cannot {method} {path}: {error}") from error


def collections(api: ApiServer, group: str, resource: str) -> dict[str, str]:
    """Return the list path of each of a group's kinds, or of one. A group that is not served has none."""
    paths: dict[str, str] = {}
    # Not every kind is served at the group's preferred version.
    for version in (api.call(f"/apis/{group}") or {}).get("versions", []):
        root = f"/apis/{version['groupVersion']}"
        for served in (api.call(root) or {}).get("resources", []):
            if "/" not in served["name"] and resource in ("*", served["name"]):
                paths.setdefault(served["kind"], f"{root}/{served['name']}")
    return paths


def names(api: ApiServer, path: str) -> Iterator[str]:
    """Yield every object of a collection, in all namespaces."""
    query = {"limit": str(PAGE)}
    while page := api.call(f"{path}?{urllib.parse.urlencode(query)}", accept=METADATA_ONLY):
        for item in page["items"] or []:
            metadata = item["metadata"]
            name = "/".join(metadata[key] for key in ("namespace", "name") if key in metadata)
            yield f"{name} (being deleted)" if "deletionTimestamp" in metadata else name
        if not page["metadata"].get("continue"):
            return
        query["continue"] = page["metadata"]["continue"]


def refusal(group: str, remaining: list[str]) -> str:
    """Return the refusal as one line, because Helm prints a hook's line breaks as escapes."""
    more = f" and {len(remaining) - MOST_LISTED} more" if len(remaining) > MOST_LISTED else ""
    listing = ", ".join(remaining[:MOST_LISTED]) + more
    return f"Holdfast was not uninstalled. These objects of {group} must be gone first: {listing}."


def lift(api: ApiServer, guards: tuple[str, ...]) -> None:
    """Delete ClusterUsages, and wait for them: each refuses Helm until Crossplane has let go of it."""
    for guard in guards:
        api.call(f"{GUARDS}/{guard}", "DELETE")
    for guard in guards:
        click.echo(f"Lifting the guard {guard}")
        while api.call(f"{GUARDS}/{guard}"):  # The Job's deadline ends this if Crossplane is down.
            time.sleep(0.5)


@click.command(hidden=True)
@click.option("--require-empty", multiple=True, metavar="GROUP/RESOURCE", help="RESOURCE may be *.")
@click.option("--lift", "guards", multiple=True, metavar="NAME", help="A ClusterUsage to delete then.")
@click.option("--host", envvar="KUBERNETES_SERVICE_HOST", required=True, help="The API server.")
@click.option("--port", envvar="KUBERNETES_SERVICE_PORT", required=True, type=int)
@click.option(
    "--credentials",
    envvar="SERVICE_ACCOUNT_DIR",
    default="/var/run/secrets/kubernetes.io/serviceaccount",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with token and ca.crt.",
)
def command(
    require_empty: tuple[str, ...], guards: tuple[str, ...], host: str, port: int, credentials: Path
) -> None:
    """Refuse to uninstall while claims exist; otherwise lift the guards. The Helm chart runs this."""
    api = ApiServer(host, port, credentials)
    # Report claims alone if there are any: listing their composed resources too would bury them.
    for wanted in require_empty:
        group, _, resource = wanted.partition("/")
        paths = collections(api, group, resource or "*")
        if remaining := [f"{kind} {name}" for kind in sorted(paths) for name in names(api, paths[kind])]:
            raise click.ClickException(refusal(group, remaining))
    lift(api, guards)
