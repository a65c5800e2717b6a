"""What claims cost the control plane, from nothing to Ready and once settled: `make bench-cluster`.

It is written as a test so that tests/cluster/run gives it a network of its own. CLAIMS sets how many:
copies of the example shop's four, each in a namespace of its own, all applied at once.
"""

import json
import os
import statistics
import time
from pathlib import Path

from function.api import names
from tests.cluster.harness.objects import condition, ref, title
from tests.cluster.harness.plane import control_plane
from tests.cluster.harness.programs import free_port, tool
from tests.cluster.harness.team import EXAMPLES, environment, green
from tests.cluster.harness.waiting import until
from tests.cluster.operations.replicas import Scrape
from tests.monitoring.shipped import MONITORING

CLAIMS = int(os.environ.get("CLAIMS") or 100)
# Two periods of a settled claim's TTL.
SETTLED_SECONDS = int(os.environ.get("SETTLED_SECONDS") or 120)
PATIENCE = 600 + 10 * CLAIMS
KUBERNETES_PARTS = [("v1", "Secret"), ("v1", "ServiceAccount"), ("protection.crossplane.io/v1beta1", "Usage")]
MB = 1e6


class Claims:
    """The claims as last stored, and when each first turned green."""

    def __init__(self, plane):
        self.kube, self.latest, self.green_at = plane.kube, {}, {}
        self.namespaces = [f"shop-{number}" for number in range(CLAIMS // len(EXAMPLES))]
        self.kube.apply_all([environment("aws"), *(ref("v1", "Namespace", n) for n in self.namespaces)])
        for kind in EXAMPLES:
            plane.cluster.cleanup.enter_context(self.kube.watch(ref(names.API_VERSION, kind), self._seen))

    def _seen(self, _, claim):
        self.latest[title(claim)] = claim
        if green(claim):
            self.green_at.setdefault(title(claim), time.monotonic())

    def bring_up(self):
        """Return each claim's seconds from the first apply to green."""
        started = time.monotonic()
        for namespace in self.namespaces:
            for claim in EXAMPLES.values():
                self.kube.apply(claim | {"metadata": claim["metadata"] | {"namespace": namespace}})
        until(
            lambda: len(self.green_at) == CLAIMS, lambda: self.latest.keys() - self.green_at.keys(), PATIENCE
        )
        return [at - started for at in self.green_at.values()]

    def open_breakers(self):
        return sum(
            condition(claim, "Responsive")["status"] == "False" for claim in list(self.latest.values())
        )


def restart(plane, claims):
    """Return the seconds until a new Crossplane has been through every claim.

    This also closes the breakers. Each would otherwise wait five minutes, and then for an event.
    """
    plane.core.stop()
    started = time.monotonic()
    plane.core.start()

    def caught_up():
        return counters(plane)["reconciles"] >= CLAIMS and not claims.open_breakers()

    until(caught_up, "every claim to be reconciled", PATIENCE, every=2)
    return time.monotonic() - started


def counters(plane):
    """Return everything that only ever grows."""
    core = Scrape(plane.core.metrics_url)
    reconciles = (s for s in core.samples if s.name == "controller_runtime_reconcile_total")
    requests = "rest_client_requests_total"
    return {
        "reconciles": sum(s.value for s in reconciles if s.labels["controller"].startswith("composite/")),
        "function calls": core.total("function_run_function_request_total"),
        "API writes sent by Crossplane": sum(
            core.total(requests, method=m) for m in ("PATCH", "PUT", "POST", "DELETE")
        ),
        "API reads sent by Crossplane": core.total(requests, method="GET"),
        # etcd's revision. A write that changes nothing does not move it; the provider's writes do.
        "changes stored": int(
            plane.kube.send("GET", "/api/v1/namespaces", limit=1).json()["metadata"]["resourceVersion"]
        ),
        "breaker openings": core.total("circuit_breaker_opens_total"),
        "processor seconds, Crossplane": processor_seconds(plane.core.process),
        "processor seconds, API server": processor_seconds(plane.cluster.api_server),
        "processor seconds, function": sum(map(processor_seconds, plane.function.replicas)),
    }


def processor_seconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def memory(process, field="VmRSS"):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(status[field].split()[0]) * 1024 / MB


def stored(plane, claims):
    """Return the claims and all that they consist of."""
    parts = [part for namespace in claims.namespaces for part in plane.provider.objects(namespace)]
    others = [obj for kind in KUBERNETES_PARTS for obj in plane.kube.list(*kind, labels=names.LABEL_CLAIM)]
    return [*claims.latest.values(), *parts, *others]


def state_metrics(plane):
    """Return the series that the shipped configuration gives, and the exporter's memory."""
    port = free_port()
    flags = [f"--port={port}", f"--telemetry-port={free_port()}", f"--kubeconfig={plane.kube.kubeconfig}"]
    config = f"--custom-resource-state-config-file={MONITORING / 'kube-state-metrics.yaml'}"
    command = [tool("kube-state-metrics"), "--custom-resource-state-only", config, *flags]
    process = plane.cluster.start("kube-state-metrics", command, {"GOGC": 100}).wait_for_port(port)
    url = f"http://127.0.0.1:{port}/metrics"
    until(lambda: Scrape(url).total("holdfast_claim_info") == CLAIMS, "every claim to be reported")
    time.sleep(5)  # For the parts' kinds, which it lists at the same time.
    return len(Scrape(url).samples), memory(process)


def load():
    return f"{os.getloadavg()[0]:.1f}"


def test_claims_come_up_and_stay_up(tmp_path):
    assert os.environ.get("HOLDFAST_ISOLATED"), (
        "Crossplane listens on every interface: use `make bench-cluster`"
    )
    assert CLAIMS > 0 and CLAIMS % len(EXAMPLES) == 0, f"CLAIMS must be a multiple of {len(EXAMPLES)}"
    print(f"\n{CLAIMS} claims on {os.cpu_count()} cores; load average {load()} before anything starts")
    with control_plane(tmp_path, clouds=("aws",), replicas=2) as plane:
        claims, crossplane = Claims(plane), plane.core.process
        idle, empty = memory(crossplane), counters(plane)
        seconds = claims.bring_up()
        up = counters(plane)
        half, last = statistics.median(seconds), max(seconds)
        print(f"Ready: half after {half:.0f} s, all after {last:.0f} s; load {load()}")

        peak = memory(crossplane, "VmHWM")
        print(f"Breakers open: {claims.open_breakers()}")

        print(f"Restart: caught up after {restart(plane, claims):.0f} s; load {load()}")
        time.sleep(30)  # For the reconciles that the restart's own writes set off.
        calm, started = counters(plane), time.monotonic()
        time.sleep(SETTLED_SECONDS)
        end, minutes = counters(plane), (time.monotonic() - started) / 60
        print(f"Settled for {minutes:.1f} minutes; load {load()}")

        print(f"{'Per claim':<32}{'to Ready':>10}{'settled, a minute':>20}")
        for name in empty:
            rise, rest = (up[name] - empty[name]) / CLAIMS, (end[name] - calm[name]) / CLAIMS / minutes
            print(f"{name:<32}{rise:>10.2f}{rest:>20.3f}")
        # Go collects when the heap is twice what survived the last collection.
        heap = Scrape(plane.core.metrics_url).total("go_memstats_next_gc_bytes") / 2 / MB
        print(
            f"Crossplane's memory: {idle:.0f} MB with no claims; peaks of {peak:.0f} MB during bring-up and "
            f"{memory(crossplane, 'VmHWM'):.0f} MB after the restart; {memory(crossplane):.0f} MB settled, "
            f"of which {heap:.0f} MB is live heap"
        )
        objects = stored(plane, claims)
        size = sum(len(json.dumps(obj, separators=(",", ":"))) for obj in objects)
        print(f"Stored per claim: {len(objects) / CLAIMS:.2f} objects, {size / CLAIMS / 1000:.1f} kB as JSON")
        series, exporter = state_metrics(plane)
        print(f"kube-state-metrics: {series / CLAIMS:.1f} series per claim, {exporter:.0f} MB")
        assert all(map(green, claims.latest.values()))
