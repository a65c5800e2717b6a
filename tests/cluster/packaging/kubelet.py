"""Stands in for the kubelet: runs the Deployment that Crossplane made for a function, from its image."""

import json

from tests.cluster.harness.core import NAMESPACE, write_secret
from tests.cluster.harness.objects import ref
from tests.cluster.harness.programs import add_host, tool
from tests.cluster.harness.waiting import until
from tests.cluster.packaging.packages import run

# The mounts are the process's own, and go with it.
_CONTAINER = """set -e
mkdir -p "$0/dev"
touch "$0/dev/null" "$0/dev/urandom"
mount --bind -o ro "$0" "$0"
for device in null urandom; do mount --bind "/dev/$device" "$0/dev/$device"; done
exec "$@"
"""


def run_function(cluster, name):
    """Pull and start a function's image as its pod would be, on a read-only root. Return the process."""
    kube, root = cluster.kube, cluster.folder / f"{name}-root"
    [deployment] = until(lambda: kube.list("apps/v1", "Deployment", NAMESPACE), f"{name}'s Deployment")
    pod = deployment["spec"]["template"]["spec"]
    [container] = pod["containers"]
    image = _pull(container["image"], root)
    _mount_secrets(kube, pod, container, root)

    security = container["securityContext"]
    env = [*image["Env"], *(f"{e['name']}={e['value']}" for e in container["env"] if "value" in e)]
    command = [
        *("unshare", "--mount", "sh", "-c", _CONTAINER, root),
        *("chroot", f"--userspec={security['runAsUser']}:{security['runAsGroup']}", root),
        *("/usr/bin/env", "-i", *env),
        *container.get("command", image["Entrypoint"]),
        *container.get("args", ()),
    ]
    process = cluster.start(name, command)
    process.wait_for_port(
        next(port["containerPort"] for port in container["ports"] if port["name"] == "grpc")
    )
    add_host(f"{name}.{NAMESPACE}")
    available = {"type": "Available", "status": "True", "reason": "MinimumReplicasAvailable"}
    kube.patch(deployment, {"status": {"conditions": [available]}}, "status")
    return process


def image_config(reference):
    return json.loads(run(tool("crane"), "config", reference))["config"]


def _pull(reference, root):
    root.mkdir(mode=0o755)
    run("bash", "-o", "pipefail", "-c", '"$0" export "$1" - | tar -x -C "$2"', tool("crane"), reference, root)
    return image_config(reference)


def _mount_secrets(kube, pod, container, root):
    secrets = {volume["name"]: volume["secret"]["secretName"] for volume in pod["volumes"]}
    for mount in container["volumeMounts"]:
        secret = kube.wait(ref("v1", "Secret", secrets[mount["name"]], NAMESPACE), lambda s: s.get("data"))
        folder = root / mount["mountPath"].lstrip("/")
        folder.mkdir(parents=True)
        write_secret(secret, folder)
