"""Small manifests, and `holdfast check` run over them."""

import json

import yaml
from click.testing import CliRunner

from function.cli.commands.check import command
from function.cli.repository import load
from tests.shared import ROOT
from tests.world import claims

WAVE = "argocd.argoproj.io/sync-wave"
HOOK = "argocd.argoproj.io/hook"
OPTIONS = "argocd.argoproj.io/sync-options"
FLUX_PRUNE = "kustomize.toolkit.fluxcd.io/prune"
APPLY_ORDER = "component-operator.cs.sap.com/apply-order"
DELETE_POLICY = "component-operator.cs.sap.com/delete-policy"
CONFIRM = "holdfast.fn.crossplane.io/confirm-destroy"
GUARD = {OPTIONS: "Prune=false,Delete=false"}
CLAIMS = "holdfast.fn.crossplane.io/v1alpha1"


def thing(api_version, kind, name, wave=None, annotations=None, namespace="shop", **fields):
    annotations = {**({} if wave is None else {WAVE: str(wave)}), **(annotations or {})}
    metadata = {"name": name, "namespace": namespace, "annotations": annotations}
    metadata = {key: value for key, value in metadata.items() if value}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def claim(kind, name, wave=None, annotations=GUARD, namespace="shop", **spec):
    return thing(CLAIMS, kind, name, wave, annotations, namespace, spec={"owner": "payments", **spec})


def bucket(name="invoices", *args, **options):
    return claim("BucketClaim", name, *args, **options)


def database(name="orders", *args, **options):
    return claim("DatabaseClaim", name, *args, **{"version": "16", **options})


def cache(name="sessions", *args, **options):
    return claim("CacheClaim", name, *args, **options)


def identity(name="checkout", *args, **options):
    return claim("IdentityClaim", name, *args, **options)


def reads(name="invoices", **more):
    return [{"kind": "BucketClaim", "name": name, "level": "Read", **more}]


def environment(name="holdfast", wave=None, **data):
    (shop,) = load([ROOT / "examples/shop/environment.yaml"])
    data = {**shop.body["data"], "namespaces": ["*"], **data}
    return thing(shop.api_version, shop.kind, name, wave, namespace="", data=data)


def on(cloud, name="holdfast", **data):
    """Return an environment of either cloud that takes every kind of claim."""
    return claims.environment(cloud, name, **data)


def reading(secret, key, **more):
    """Return a Deployment of a late wave with one key of a Secret in its environment."""
    variable = {"name": "V", "valueFrom": {"secretKeyRef": {"name": secret, "key": key, **more}}}
    return deployment(9, container={"env": [variable]})


def pod_spec(**fields):
    return {"containers": [{"name": "app", "image": "app", **fields.pop("container", {})}], **fields}


def deployment(wave=None, annotations=None, namespace="shop", **pod):
    spec = {"template": {"spec": pod_spec(**pod)}}
    return thing("apps/v1", "Deployment", "web", wave, annotations, namespace, spec=spec)


def definition(kind, wave=None, annotations=GUARD, defines=("example.org", "Widget")):
    api_version = "apiextensions.k8s.io/v1" if kind == "CRD" else "apiextensions.crossplane.io/v2"
    kind = "CustomResourceDefinition" if kind == "CRD" else "CompositeResourceDefinition"
    spec = {"group": defines[0], "names": {"kind": defines[1]}}
    return thing(api_version, kind, f"{defines[1].lower()}s.{defines[0]}", wave, annotations, "", spec=spec)


def widget(wave=None, annotations=None):
    annotations = {OPTIONS: "SkipDryRunOnMissingResource=true"} if annotations is None else annotations
    return thing("example.org/v1", "Widget", "one", wave, annotations)


def application(name, path, namespace="", **spec):
    spec = {"source": {"path": path}, "destination": {"namespace": namespace}, **spec}
    return thing("argoproj.io/v1alpha1", "Application", name, namespace="argocd", spec=spec)


def flux(name, after=(), **spec):
    spec = {
        "path": f"./{name}",
        "prune": True,
        "wait": True,
        "dependsOn": [{"name": n} for n in after],
        **spec,
    }
    return thing("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, namespace="flux-system", spec=spec)


def write(folder, files):
    for name, documents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(yaml.safe_dump_all(documents, sort_keys=False))
    return folder


def run(*arguments, documents=()):
    text = yaml.safe_dump_all(documents, sort_keys=False)
    return CliRunner().invoke(command, list(map(str, arguments)), input=text, catch_exceptions=False)


def findings(*documents, paths=("-",), options=()):
    result = run(*paths, "--output", "json", *options, documents=documents)
    report = json.loads(result.stdout)
    assert result.exit_code == (1 if report["errors"] else 0)
    return report["findings"]


def found(*documents, **where):
    """Return each finding as `severity rule name`."""
    return [f"{f['severity']} {f['rule']} {f['name']}" for f in findings(*documents, **where)]


def fixes(*documents, **where):
    return [line for finding in findings(*documents, **where) for line in finding["fix"]["lines"]]
