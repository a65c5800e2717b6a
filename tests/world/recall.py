"""Reuse of earlier results within one test process, since most tests begin with the same steps.

The function gives the same response to the same request and clock, so an earlier result is as good as a new
one. That ends when a test patches code, and tests/conftest.py then turns reuse off.
"""

import hashlib
import io
import pickle
from functools import cache, lru_cache

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from function.cli.simulation.cluster import Cluster

enabled = False
# A new object after each patch that the running test makes.
patch = None


def once(step):
    """Cache a step that runs the product. What it gives under a patch reaches no other test."""
    results = cache(lambda _patch, *arguments: step(*arguments))
    return lambda *arguments: results(patch, *arguments)


class RecallingCluster(Cluster):
    """Calls the function only if no earlier call had the same claim, parts, clock and looked-up objects."""

    _selectors = None

    def call(self, claim):
        if not enabled or self.function or "answer" in vars(self):
            return super().call(claim)
        earlier = _results(_digest(self.objects[claim], self.parts(claim), self.inputs.get(claim), self.now))
        for selectors, found, request, response in earlier:
            if self._found(selectors) == found:
                return fnv1.RunFunctionRequest.FromString(request), fnv1.RunFunctionResponse.FromString(
                    response
                )
        self._selectors = selectors = {}
        try:
            request, response = super().call(claim)
        finally:
            del self._selectors
        messages = request.SerializeToString(), response.SerializeToString()
        earlier.append((selectors, self._found(selectors), *messages))
        return request, response

    def lookup(self, selector):
        if self._selectors is not None:
            encoded = selector.SerializeToString()
            # A copy, which does not keep the whole response in memory.
            self._selectors[encoded] = fnv1.ResourceSelector.FromString(encoded)
        return super().lookup(selector)

    def _found(self, selectors):
        return _digest([list(self.lookup(selector)) for selector in selectors.values()])


def recalled(world, step, *arguments):
    """Run a method of a world, or bring the world to where that method once took one in the same state."""
    # An attribute that can be called stands in for the function, or for a method that a test watches.
    holders = _holders(world)
    if not enabled or any(callable(value) for values in _state(holders) for value in values.values()):
        step(*arguments)
        return
    earlier = _results(_digest(type(world), step.__name__, arguments, _state(holders)))
    if not earlier:
        step(*arguments)
        earlier.append(pickle.dumps(_state(holders)))
    # Also after a real run, so that no test behaves differently for being the first.
    for holder, values in zip(holders, pickle.loads(earlier[0]), strict=True):
        for name, value in values.items():
            # A second cluster may share the cloud's dictionaries.
            if isinstance(shared := getattr(holder, name, None), dict):
                shared.clear()
                shared.update(value)
            else:
                setattr(holder, name, value)


def _is_holder(value):
    return type(value).__module__.startswith("tests.") and hasattr(value, "__dict__")


def _holders(world):
    """Return the world and the objects of our own classes inside it, such as its cloud."""
    found = [world]
    for holder in found:
        found += [each for each in vars(holder).values() if _is_holder(each) and each not in found]
    return found


def _state(holders):
    return [
        {name: value for name, value in vars(holder).items() if not _is_holder(value)} for holder in holders
    ]


def _digest(*values):
    pickler = pickle.Pickler(stream := io.BytesIO())
    # Without the memo, equal values give equal bytes whichever of them are the same object.
    pickler.fast = True
    pickler.dump(values)
    return hashlib.sha256(stream.getbuffer()).digest()


@lru_cache(maxsize=16384)
def _results(_digest):
    return []
