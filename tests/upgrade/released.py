"""The last release's function, taken from Git history and run in a process of its own."""

import io
import pickle
import subprocess
import sys
import tarfile
from contextlib import contextmanager

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from tests.shared import RELEASE, ROOT

_PROGRAM = """
import os, pickle, sys
from crossplane.function.proto.v1.run_function_pb2 import RunFunctionRequest
from function import fn

assert os.path.samefile(os.path.dirname(fn.__file__), "function"), "this is not the released code"
while sys.stdin.buffer.peek(1):
    request, now = pickle.load(sys.stdin.buffer)
    pickle.dump(fn.run(RunFunctionRequest.FromString(request), now).SerializeToString(), sys.stdout.buffer)
    sys.stdout.buffer.flush()
"""


@contextmanager
def released_function(folder):
    """Yield a function of a request and the time, as `fn.run` is."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "function"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    command = [sys.executable, "-c", _PROGRAM]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def run(request, now):
            pickle.dump((request.SerializeToString(), now), process.stdin)
            process.stdin.flush()
            return fnv1.RunFunctionResponse.FromString(pickle.load(process.stdout))

        yield run
