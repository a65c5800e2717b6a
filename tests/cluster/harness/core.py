"""Real Crossplane core, with the webhook that enforces Usages."""

import base64

from tests.cluster.harness.objects import load, ref
from tests.cluster.harness.programs import free_port, source, tool

NAMESPACE = "crossplane-system"


def install_crds(cluster):
    """Install Crossplane's own CRDs, from the source of the version that runs."""
    cluster.namespace(NAMESPACE)
    cluster.kube.apply_all(load(source("crossplane-core") / "cluster/crds"))


class Core:
    """Crossplane, running on a cluster that has its CRDs.

    `identity` is the client whose rights it has; the default is the admin, which hides missing RBAC.
    With `packages` it installs packages itself, making a Deployment for each function and talking to it
    with certificates of its own. Otherwise functions are the test's to run and register.
    """

    def __init__(self, cluster, *, identity=None, packages=False, flags=()):
        self._cluster = cluster
        self._webhook_port, self.metrics_port = free_port(), free_port()
        self.metrics_url = f"http://127.0.0.1:{self.metrics_port}/metrics"
        cache = cluster.folder / "xpkg-cache"
        cache.mkdir(exist_ok=True)
        command = [
            tool("crossplane-core"),
            "core",
            "start",
            f"--package-runtime={'Deployment' if packages else 'External'}",
            f"--tls-client-certs-dir={self._initialise() if packages else cluster.certificates}",
            f"--tls-server-certs-dir={cluster.certificates}",
            f"--xpkg-cache-dir={cache}",
            f"--webhook-port={self._webhook_port}",
            f"--metrics-port={self.metrics_port}",
            f"--health-probe-port={free_port()}",
            *flags,
        ]
        # GOGC keeps Go's default, so that memory measured here is what a real installation uses.
        self.process = cluster.start("crossplane", command, (identity or cluster.kube).env | {"GOGC": 100})
        self.process.wait_for_port(self._webhook_port)
        self._register_webhook()

    def stop(self):
        self.process.stop()

    def start(self):
        self.process.start().wait_for_port(self._webhook_port)

    def _register_webhook(self):
        [configuration] = load(source("crossplane-core") / "cluster/webhookconfigurations/usage.yaml")
        for webhook in configuration["webhooks"]:
            webhook["clientConfig"] = {
                "url": f"https://127.0.0.1:{self._webhook_port}{webhook['clientConfig']['service']['path']}",
                "caBundle": base64.b64encode((self._cluster.certificates / "ca.crt").read_bytes()).decode(),
            }
        self._cluster.kube.apply(configuration)

    def _initialise(self):
        """Do what the Helm chart and its init container do; return the client certificate's folder."""
        kube = self._cluster.kube
        self._cluster.service_account(NAMESPACE, "crossplane")
        client = ref("v1", "Secret", "crossplane-tls-client", NAMESPACE)
        kube.apply_all([client, ref("v1", "Secret", "crossplane-root-ca", NAMESPACE)])
        kube.run(
            "crossplane-core",
            *("core", "init", "--enable-webhooks=false"),
            f"--cr-ds-path={source('crossplane-core') / 'cluster/crds'}",
            "--tlsca-secret-name=crossplane-root-ca",
            "--tls-client-secret-name=crossplane-tls-client",
        )
        return write_secret(kube.get(client), self._cluster.folder / "core-client")


def write_secret(secret, folder):
    """Lay a Secret out as files, as a kubelet mounts it."""
    folder.mkdir(exist_ok=True)
    for name, value in secret["data"].items():
        (folder / name).write_bytes(base64.b64decode(value))
    return folder
