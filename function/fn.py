"""The composition function: decode, compose, encode."""

import time
from collections.abc import Callable

from crossplane.function.proto.v1 import run_function_pb2 as fnv1
from crossplane.function.proto.v1 import run_function_pb2_grpc as grpcv1

from function import wire
from function.clouds import CATALOG
from function.engine.compose import compose, crashed
from function.engine.outcome import Outcome
from function.engine.request import Request
from function.telemetry import Telemetry


def run(req: fnv1.RunFunctionRequest, now: float) -> fnv1.RunFunctionResponse:
    """Answer a request. The same request and clock give the same response."""
    return _answer(req, wire.decode(req, now))[1]


def _answer(req: fnv1.RunFunctionRequest, request: Request) -> tuple[Outcome, fnv1.RunFunctionResponse]:
    try:
        outcome = compose(request, CATALOG)
        return outcome, wire.encode(outcome, req)
    except Exception as bug:
        # Not even a hold could be made. gRPC would send the exception's text, which can quote a secret.
        outcome = crashed(bug)
        return outcome, wire.encode(outcome, req)


class FunctionRunner(grpcv1.FunctionRunnerServiceServicer):
    """The gRPC service."""

    def __init__(self, clock: Callable[[], float] = time.time, telemetry: Telemetry | None = None) -> None:
        self._clock = clock
        self._telemetry = telemetry

    async def RunFunction(  # noqa: N802
        self, req: fnv1.RunFunctionRequest, _context: object = None
    ) -> fnv1.RunFunctionResponse:
        """Run the function."""
        started = time.perf_counter()
        request = wire.decode(req, self._clock())
        outcome, rsp = _answer(req, request)
        if self._telemetry:
            self._telemetry.record(request.claim, outcome, time.perf_counter() - started)
        return rsp
