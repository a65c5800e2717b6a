"""A pull request cannot make a build run a program, read outside the repository, or fetch.

Each guard has a twin in which the real program, left to itself, does just that.
"""

import json
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from function.cli.repository.gaps import NO_CLAIMS
from tests.gate.repositories import (
    DESTROYED,
    ENV,
    ORDERS,
    UNCHANGED,
    Repository,
    annotated,
    application,
    chart,
    release,
    source,
)
from tests.world import bucket

SECRET = "not-for-the-pull-request"
REMOTE = "https://charts.example.com"


def unguarded(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves a folder on loopback. `asked` lists the requests."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            served.asked.append(self.path)

    (folder := tmp_path / "served").mkdir()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HELM_CACHE_HOME", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as served:
        served.asked, served.files, served.url = (
            [],
            Repository(folder),
            f"http://127.0.0.1:{served.server_port}",
        )
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


@pytest.fixture
def outside(repository):
    repository.write(
        {"../outside/a.yaml": bucket(SECRET), "../outside/kustomization.yaml": {"resources": ["a.yaml"]}}
    )
    return repository.commit({}).top.parent / "outside"


@pytest.mark.parametrize(
    "body",
    [
        {"resources": ["../outside"]},
        {"Resources": ["../outside"]},
        {"resources": ["link"]},
        {"resources": ["link/a.yaml"]},
        {"configMapGenerator": [{"name": "a", "files": ["key=../outside/a.yaml"]}]},
        {"configMapGenerator": [{"name": "a", "files": [".git/token"]}]},
    ],
)
def test_kustomize_reads_nothing_outside_the_repository(repository, outside, body):
    (repository.top / "link").symlink_to(outside)
    repository.write({"kustomization.yaml": body, ".git/token": SECRET})

    said = repository.failure()

    assert "is outside the repository" in said
    assert SECRET not in said
    assert SECRET in unguarded("kustomize", "build", "--load-restrictor=LoadRestrictionsNone")


def test_helm_follows_no_link_out_of_the_repository(repository, outside):
    repository.write(chart("chart"))
    (repository.top / "chart/templates/a.yaml").symlink_to(outside / "a.yaml")

    assert "chart/templates/a.yaml: is outside the repository" in repository.failure()
    assert SECRET in unguarded("helm", "template", "chart")


@pytest.mark.parametrize(
    "files",
    [
        {"app.yaml": application(path="chart", helm={"valueFiles": ["../../outside/a.yaml"]})},
        {"app.yaml": release(chart={"valuesFiles": ["../outside/a.yaml"]})},
        {"app.yaml": release("../outside")},
        chart("chart", dependencies=[{"name": "a", "repository": "file://../../outside"}]),
    ],
)
def test_no_path_of_a_release_leads_out_of_the_repository(repository, outside, files):
    assert "is outside the repository" in repository.write(chart("chart") | files).failure()


def test_a_link_out_of_the_repository_is_named_and_not_read(repository, outside):
    (repository.top / "apps").symlink_to(outside)

    assert repository.change({}) == (1, ["unseen apps"])
    assert "is a link to outside its repository" in repository.run("check", "apps").stderr


def test_a_plug_in_is_not_run(repository):
    function = {"config.kubernetes.io/function": json.dumps({"exec": {"path": "./plug-in"}})}
    generator = {
        "apiVersion": "example.com/v1",
        "kind": "Maker",
        "metadata": {"name": "a", "annotations": function},
    }
    body = {"resources": ["a.yaml"], "generators": ["g.yaml"]}
    script = f"#!/bin/sh\ntouch {repository.top}/ran\n"
    repository.commit({}).write(
        {"kustomization.yaml": body, "a.yaml": bucket(), "g.yaml": generator, "plug-in": script}
    )
    (repository.top / "plug-in").chmod(0o755)

    assert "the plug-in Maker is not run" in repository.failure()
    assert repository.change({}, "--no-claims", "plugin:Maker") == (0, ["create invoices"])
    assert not (repository.top / "ran").exists()
    unguarded("kustomize", "build", "--enable-alpha-plugins", "--enable-exec")
    assert (repository.top / "ran").exists()


def transformer(path):
    return {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "a"}, "path": path}


def patched_transformer(url):
    patch = {"target": {"name": "a"}, "patch": json.dumps([{"op": "replace", "path": "/path", "value": url}])}
    return {
        "t/kustomization.yaml": {"resources": ["t.yaml"], "patches": [patch]},
        "t/t.yaml": transformer("a.yaml"),
    }


@pytest.mark.parametrize(
    ("body", "files"),
    [
        (lambda url: {"resources": ["a.yaml", url]}, dict),
        (lambda url: {"PATCHES": [{"PATH": url}]}, dict),
        (lambda url: {"configMapGenerator": [{"name": "a", "envs": [url]}]}, dict),
        (lambda url: {"configMapGenerator": [{"name": "a", "files": [f"[k={url}"]}]}, dict),
        (lambda url: {"configMapGenerator": [{"name": "a", "files": [f"k\n={url}"]}]}, dict),
        (
            lambda url: {
                "transformers": [
                    json.dumps({"apiVersion": "builtin", "kind": "List", "items": [transformer(url)]})
                ]
            },
            dict,
        ),
        (lambda url: {"openapi": {"path": url}}, dict),
        (lambda url: {"replacements": [{"path": url}]}, dict),
        (lambda url: {"transformers": [url]}, dict),
        (lambda url: {"transformers": [json.dumps(transformer(url))]}, dict),
        (lambda url: {"transformers": ["t"]}, patched_transformer),
    ],
)
def test_kustomize_fetches_nothing(repository, server, body, files):
    url = f"{server.url}/a.yaml"
    extra = {} if files is dict else files(url)
    repository.commit({}).write(
        {"kustomization.yaml": {"resources": ["a.yaml"], **body(url)}, "a.yaml": bucket(), **extra}
    )

    assert (repository.run("plan", "--from", "HEAD", ".").exit_code, server.asked) == (1, [])
    unguarded("kustomize", "build")
    assert server.asked


def test_helm_fetches_no_schema(repository, server):
    repository.write(
        chart("chart", "logs") | {"chart/values.schema.json": json.dumps({"$ref": f"{server.url}/a.json"})}
    )

    assert (repository.places("claim-guard") != [], server.asked) == (True, [])
    unguarded("helm", "template", "chart")
    assert server.asked


def remote_chart(kind, version="1.0.0", url=REMOTE, **values):
    return {
        "argo": {
            "app.yaml": application(
                repoURL=url, chart="app", targetRevision=version, helm={"valuesObject": values}
            )
        },
        "flux": {
            "app.yaml": [
                source("HelmRepository", "charts", url=url),
                release("app", "HelmRepository", "charts", {"version": version}, values=values),
            ]
        },
        "dependency": chart("umbrella", dependencies=[{"name": "app", "version": version, "repository": url}])
        | {"umbrella/values.yaml": {"app": values}},
        "kustomize": {
            "k/kustomization.yaml": {
                "helmCharts": [{"name": "app", "repo": url, "version": version, "valuesInline": values}]
            }
        },
    }[kind]


kinds = pytest.mark.parametrize("kind", ["argo", "flux", "dependency", "kustomize"])


@kinds
def test_a_remote_chart_is_listed_and_fails_only_the_change_that_touches_it(repository, kind):
    repository.commit(remote_chart(kind) | {"shop/a.yaml": [ENV, ORDERS]})
    touched = (1, [f"unseen {REMOTE}/app"])

    assert f"Unseen {REMOTE}/app: a remote chart" in repository.run("check", ".").stderr
    assert repository.change({"shop/a.yaml": ENV}) == DESTROYED
    assert repository.commit({}).change(remote_chart(kind, "2.0.0")) == touched
    assert repository.change(remote_chart(kind, replicas=2)) == touched
    assert repository.change({}, "--no-claims", f"{REMOTE}/*") == UNCHANGED


@kinds
def test_no_mark_excuses_a_chart_whose_values_hold_a_claim(repository, kind):
    repository.commit(remote_chart(kind, extraObjects=[ORDERS]))

    assert repository.change(remote_chart(kind), "--no-claims", "*") == (1, [f"unseen {REMOTE}/app"])


def test_a_change_cannot_bring_its_own_mark(repository):
    def marked(version):
        return {"app.yaml": annotated(remote_chart("argo", version)["app.yaml"], {NO_CLAIMS: "true"})}

    repository.commit(remote_chart("argo"))

    assert repository.change(marked("2.0.0")).status == 1
    assert repository.change(marked("1.0.0")) == UNCHANGED
    assert repository.commit({}).change(marked("2.0.0")) == UNCHANGED


def test_approval_does_not_pass_what_is_unseen(repository):
    repository.commit(remote_chart("argo") | {"a.yaml": ORDERS})

    assert repository.change({"a.yaml": None}, "--approved").status == 0
    assert repository.change(remote_chart("argo", "2.0.0"), "--approved").status == 1
    assert repository.change({}).status == 1


@kinds
def test_a_chart_is_fetched_when_its_address_is_allowed(repository, server, kind):
    for version, wanted in (("1.0.0", ["logs"]), ("2.0.0", [])):
        server.files.write(chart("app", *wanted, version=version))
        subprocess.run(["helm", "package", "app"], cwd=server.files.top, check=True, capture_output=True)
    subprocess.run(["helm", "repo", "index", "."], cwd=server.files.top, check=True)
    repository.commit(remote_chart(kind, url=server.url)).write(remote_chart(kind, "2.0.0", server.url))

    assert (repository.change({}, "--fetch", f"{REMOTE}/*").status, server.asked) == (1, [])
    assert repository.change({}, "--fetch", f"{server.url}/*") == (2, ["retain logs"])


def test_a_remote_base_leaves_the_rest_of_its_overlay_readable(repository):
    patch = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "web"},
        "spec": {"replicas": 2},
    }

    def overlay(*files, tag="v1"):
        resources = [f"https://git.example.com/web//deploy?ref={tag}", "e.yaml", *files]
        return {"kustomization.yaml": {"resources": resources, "patches": [{"path": "p.yaml"}]}}

    repository.commit(overlay("a.yaml") | {"a.yaml": ORDERS, "e.yaml": ENV, "p.yaml": patch})

    assert repository.change(overlay()) == DESTROYED
    assert repository.change(overlay("a.yaml", tag="v2")).status == 1
    assert repository.change(overlay("a.yaml") | {"p.yaml": patch | {"spec": {}}}).status == 1


def test_a_base_is_fetched_when_its_address_is_allowed(repository, tmp_path, monkeypatch):
    (tmp_path / "base").mkdir()
    base = Repository(tmp_path / "base")
    base.commit({"app/kustomization.yaml": {"resources": ["a.yaml"]}, "app/a.yaml": [ENV, ORDERS]}).git(
        "tag", "v1"
    )
    base.commit({"app/a.yaml": ENV}).git("tag", "v2")
    # Git takes a stand-in for ssh, which serves that repository without a network.
    monkeypatch.setenv("GIT_SSH_COMMAND", f"git-upload-pack {base.top} #")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")

    def at(tag):
        return {"kustomization.yaml": {"resources": [f"ssh://git.example.com/team/base//app?ref={tag}"]}}

    assert (
        repository.commit(at("v1")).change(at("v2"), "--fetch", "ssh://git.example.com/team/*") == DESTROYED
    )


def test_an_address_cannot_climb_out_of_what_is_allowed(repository, server):
    repository.commit({}).write({"kustomization.yaml": {"resources": [f"{server.url}/ours/../theirs.yaml"]}})

    assert (repository.change({}, "--fetch", f"{server.url}/ours/*").status, server.asked) == (1, [])


def test_a_failed_fetch_is_an_error(repository, server):
    repository.commit({}).write({"kustomization.yaml": {"resources": [f"{server.url}/gone.yaml"]}})

    assert "cannot be fetched: HTTP Error 404" in repository.failure("--fetch", "*")


@pytest.mark.parametrize("output", ["table", "markdown", "json"])
def test_names_steer_neither_a_terminal_nor_a_runner(repository, output):
    hostile = "a\x1b[2J\n::error::b"
    repository.commit({}).write(
        {"a.yaml": bucket(hostile, **{hostile: 1}), "b.yaml": application(repoURL=hostile, chart="a")}
    )

    printed = repository.run("plan", "--from", "HEAD", ".", "--output", output).output

    assert "error::b" in printed
    assert "\x1b" not in printed
    assert not any(line.lstrip().startswith("::") for line in printed.splitlines())
