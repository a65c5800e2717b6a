"""Real Prometheus and kube-state-metrics beside a control plane, set up from the shipped files."""

import copy
import time
from urllib.parse import urlsplit

import urllib3
import yaml

from tests.cluster.chart import helm
from tests.cluster.harness.core import NAMESPACE
from tests.cluster.harness.objects import ref
from tests.cluster.harness.programs import free_port, source, tool
from tests.monitoring.shipped import MONITORING

EVERYTHING = {name: {"enabled": True} for name in ("stateMetrics", "podMonitors", "alerts", "dashboard")}


class Prometheus:
    """It finds its targets as the shipped scrape job does: by their Pods, which here are only records."""

    def __init__(self, plane):
        self._cluster, self._kube = plane.cluster, plane.kube
        self._cluster.service_account(NAMESPACE, "default")
        self.pods = {
            "crossplane": [self._pod("crossplane-1", self._crossplane_template(), plane.core.metrics_url)],
            "function": [
                self._pod(f"function-holdfast-{number}", _runtime("function", "function-holdfast"), url)
                for number, url in enumerate(plane.function.metrics_urls)
            ],
            # Nothing listens there: the stand-in provider has no metrics.
            "providers": [self._pod("provider-aws-s3-1", _runtime("provider", "provider-aws-s3"), _url())],
            "state-metrics": [self._start_state_metrics()],
        }
        self._pod("function-other-1", _runtime("function", "function-other"), _url())
        self._port = free_port()
        command = [
            tool("prometheus"),
            f"--config.file={self._configure()}",
            f"--storage.tsdb.path={self._cluster.folder / 'tsdb'}",
            f"--web.listen-address=127.0.0.1:{self._port}",
        ]
        self.process = self._cluster.start("prometheus", command)
        self.process.wait_until(
            lambda: "ready to receive web requests" in self.process.tail(100), "Prometheus"
        )
        self._started = time.time()

    def get(self, path, **fields):
        answer = urllib3.request(
            "GET", f"http://127.0.0.1:{self._port}/api/v1/{path}", fields=fields, timeout=60
        )
        assert answer.status == 200, f"{fields}: {answer.data.decode()}"
        return answer.json()["data"]

    def now(self, query):
        """Return the labels of each series that a query gives now."""
        return [series["metric"] for series in self.get("query", query=query)["result"]]

    def ever(self, query, since=None):
        """Return the labels of each series that a query has given at any time."""
        found = self.get("query_range", query=query, start=since or self._started, end=time.time(), step=1)
        return [series["metric"] for series in found["result"]]

    def _start_state_metrics(self):
        """Run the chart's Deployment, with its arguments, its ConfigMap and only its own rights."""
        objects = helm.render("--show-only=templates/monitoring/state-metrics.yaml", monitoring=EVERYTHING)
        self._kube.apply_all(objects)
        [settings], [deployment] = (helm.of_kind(objects, k).values() for k in ("ConfigMap", "Deployment"))
        template = deployment["spec"]["template"]
        [container] = template["spec"]["containers"]
        for name, text in settings["data"].items():
            (self._cluster.folder / name).write_text(text)
        mount = container["volumeMounts"][0]["mountPath"]
        arguments = [each.replace(f"={mount}/", f"={self._cluster.folder}/") for each in container["args"]]
        account = self._cluster.service_account(NAMESPACE, template["spec"]["serviceAccountName"])
        self.state_metrics, url = self._exporter("holdfast-state-metrics", account, *arguments)
        return self._pod("holdfast-state-metrics-1", template, url)

    def _exporter(self, name, identity, *arguments):
        port = free_port()
        flags = ["--host=127.0.0.1", f"--port={port}", "--telemetry-host=127.0.0.1"]
        flags += [f"--telemetry-port={free_port()}", f"--kubeconfig={identity.kubeconfig}"]
        return self._cluster.start(name, [tool("kube-state-metrics"), *flags, *arguments]), _url(port)

    def _crossplane_template(self):
        chart = source("crossplane-core") / "cluster/charts/crossplane"
        flags = ("--set=metrics.enabled=true", "--show-only=templates/deployment.yaml")
        template = yaml.safe_load(helm.helm("template", "crossplane", chart, *flags).stdout)["spec"][
            "template"
        ]
        self._cluster.service_account(NAMESPACE, template["spec"]["serviceAccountName"])
        return template

    def _pod(self, name, template, url):
        """Store a running Pod whose port named `metrics` is where a local process listens."""
        pod, address = ref("v1", "Pod", name, NAMESPACE, spec=copy.deepcopy(template["spec"])), urlsplit(url)
        pod["metadata"]["labels"] = template["metadata"]["labels"]
        [port] = (each for each in pod["spec"]["containers"][0]["ports"] if each["name"] == "metrics")
        port["containerPort"] = address.port
        self._kube.create(pod)
        return self._kube.patch(pod, {"status": {"phase": "Running", "podIP": address.hostname}}, "status")

    def _configure(self):
        """Add what a cluster's own monitoring scrapes: the API server, and a kube-state-metrics for Pods."""
        [job] = yaml.safe_load((MONITORING / "scrape.yaml").read_text())["scrape_configs"]
        job["kubernetes_sd_configs"][0]["kubeconfig_file"] = str(self._kube.kubeconfig)
        _, pods = self._exporter("kube-state-metrics", self._kube, "--resources=pods")
        api_server = _static("apiserver", self._kube.server) | {
            "scheme": "https",
            # Its page is megabytes long.
            "scrape_interval": "4s",
            "tls_config": {"ca_file": str(self._cluster.certificates / "ca.crt")},
            "authorization": {
                "credentials": yaml.safe_load(self._kube.kubeconfig.read_text())["users"][0]["user"]["token"]
            },
        }
        config = {
            "global": {"scrape_interval": "2s", "evaluation_interval": "5s"},
            "rule_files": [str(MONITORING / "alerts.yaml")],
            "scrape_configs": [job, api_server, _static("kube-state-metrics", pods)],
        }
        path = self._cluster.folder / "prometheus.yaml"
        path.write_text(yaml.safe_dump(config))
        return path


def _url(port=None):
    return f"http://127.0.0.1:{port or free_port()}"


def _static(name, url):
    return {"job_name": name, "static_configs": [{"targets": [urlsplit(url).netloc]}]}


def _runtime(type_, name):
    """Return a Pod template with the label, container and port that Crossplane gives a package."""
    container = {
        "name": "package-runtime",
        "image": name,
        "ports": [{"name": "metrics"}, {"name": "grpc", "containerPort": 9443}],
        "resources": {"limits": {"memory": "256Mi"}},
    }
    return {"metadata": {"labels": {f"pkg.crossplane.io/{type_}": name}}, "spec": {"containers": [container]}}
