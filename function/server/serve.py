"""`holdfast serve`: the gRPC server that Crossplane calls."""

import ssl
from pathlib import Path
from typing import Any

import click
import grpc
from crossplane.function import cli, logging, runtime
from prometheus_client import start_http_server

from function.fn import FunctionRunner
from function.server.telemetry import Telemetry

METRICS_PORT = 8080
_MB = 1024 * 1024


@click.command("serve")
@cli.standard_options
@click.option(
    "--metrics-address",
    envvar="METRICS_ADDRESS",
    help="Address for Prometheus metrics; empty for none.  "
    f"[default: port {METRICS_PORT} on the host of --address]",
)
def command(
    *,
    debug: bool,
    address: str,
    tls_certs_dir: str | None,
    insecure: bool,
    max_recv_message_size: int,
    max_send_message_size: int | None,
    metrics_address: str | None,
) -> None:
    """Serve the function to Crossplane."""
    logging.configure(logging.Level.DEBUG if debug else logging.Level.INFO)
    _check(address, max_recv_message_size, max_send_message_size)
    credentials: Any = None if insecure else _credentials(tls_certs_dir)
    telemetry = Telemetry()
    _serve_metrics(telemetry, metrics_address, address)
    options = [
        ("grpc.max_receive_message_length", max_recv_message_size * _MB),
        ("grpc.max_send_message_length", (max_send_message_size or max_recv_message_size) * _MB),
        # By default gRPC shares a port that is taken, and half the calls go to the other process.
        ("grpc.so_reuseport", 0),
    ]
    try:
        runner = FunctionRunner(telemetry=telemetry)
        runtime.serve(runner, address, creds=credentials, insecure=insecure, options=options)
    except RuntimeError:
        raise click.ClickException(
            f"cannot listen on {address}: it is in use, or not a HOST:PORT here"
        ) from None


def _check(address: str, *message_sizes: int | None) -> None:
    """Refuse what gRPC would take for something else: it wraps a port around, and overflows on a size."""
    port = address.rpartition(":")[2]
    if port.isdecimal() and int(port) > 65535:
        raise click.ClickException(f"cannot listen on {address}: the highest port is 65535")
    for size in message_sizes:
        if size is not None and not 0 < size < 2048:
            raise click.ClickException(f"a message size is in MB, from 1 to 2047, not {size}")


def _credentials(folder: str | None) -> grpc.ServerCredentials:
    if not folder:
        raise click.ClickException("give --tls-server-certs-dir (or TLS_SERVER_CERTS_DIR), or --insecure")
    try:
        credentials = runtime.load_credentials(folder)
        # gRPC reports a bad certificate only as a failure to bind.
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=Path(folder, "ca.crt"))
        context.load_cert_chain(Path(folder, "tls.crt"), Path(folder, "tls.key"))
    except OSError as error:
        raise click.ClickException(f"cannot use tls.crt, tls.key and ca.crt in {folder}: {error}") from None
    return credentials


def _serve_metrics(telemetry: Telemetry, asked: str | None, grpc_address: str) -> None:
    if asked == "":
        return
    address = asked or f"{grpc_address.rpartition(':')[0]}:{METRICS_PORT}"
    host, _, port = address.rpartition(":")
    try:
        start_http_server(int(port), host.strip("[]") or "0.0.0.0", telemetry.registry)
    except (OSError, ValueError, OverflowError) as error:
        if asked:
            raise click.ClickException(f"cannot serve metrics on {address}: {error}") from None
        # Port 8080 is often taken on a laptop, where nobody wants the metrics.
        logging.get_logger().warning("Serving no metrics", address=address, error=str(error))
