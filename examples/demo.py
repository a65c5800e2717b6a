"""Starts the real server on loopback, and takes the example shop from nothing to Ready over gRPC."""

import socket
import subprocess
import sys
from pathlib import Path

import grpc
from crossplane.function.proto.v1 import run_function_pb2 as fnv1
from crossplane.function.proto.v1 import run_function_pb2_grpc as grpcv1

from function.cli import cluster_view, planning
from function.cli.plan_table import print_tables
from function.cli.repository import Options, read
from function.cli.repository.claim_index import ClaimIndex
from function.cli.simulation.cluster import Cluster


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def main() -> int:
    address, calls = free_address(), 0
    serve = ["serve", "--insecure", "--address", address, "--metrics-address", ""]
    print(f"Starting holdfast serve on {address}. The cloud is simulated, and always succeeds.\n", flush=True)
    with subprocess.Popen(
        [sys.executable, "-m", "function.main", *serve], stdout=subprocess.DEVNULL
    ) as server:
        try:
            channel = grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)])
            stub = grpcv1.FunctionRunnerServiceStub(channel)

            def call(request: fnv1.RunFunctionRequest) -> fnv1.RunFunctionResponse:
                nonlocal calls
                calls += 1
                return stub.RunFunction(request, wait_for_ready=True, timeout=60)

            (view,) = cluster_view.by_cluster(
                ClaimIndex(read([Path(__file__).parent / "shop"], Options("default")))
            ).values()
            shop = cluster_view.whole(view)
            plans = planning.plan(shop, Cluster(call))
        finally:
            server.terminate()
    print_tables(plans)
    ready = [planned for planned in plans if planned.status.get("phase") == "Ready"]
    print(f"\n{len(ready)} of {len(plans)} claims are Ready after {calls} gRPC calls.")
    return len(ready) != len(plans)


if __name__ == "__main__":
    sys.exit(main())
