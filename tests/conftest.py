import pytest
from hypothesis.internal.conjecture import providers

from tests.builders import builders  # noqa: F401 - a fixture
from tests.world import CLOUDS, World, bucket, cache, database, queue, recall

# Hypothesis mixes the literals of every loaded module into its examples, and has no setting against that.
# A seeded search would then depend on which tests had run before it in the same process.
providers.HypothesisProvider._local_constants = providers._local_constants


@pytest.fixture(params=CLOUDS)
def world(request):
    return World(request.param)


@pytest.fixture
def aws():
    return World("aws")


@pytest.fixture
def gcp():
    return World("gcp")


@pytest.fixture(params=[bucket, cache, database, queue])
def storage(request):
    """A maker of storage claims. Its name is also the key of the claim's store."""
    return request.param


@pytest.fixture(autouse=True)
def reuse_results():
    recall.enabled = True
    yield
    recall.enabled, recall.patch = False, None


@pytest.fixture
def monkeypatch():
    """As pytest's own, but the first patch ends the reuse of results for the rest of the test."""
    with _NoticedPatch.context() as patch:
        yield patch


def _ending_reuse(method):
    def patch(*arguments, **keywords):
        recall.enabled, recall.patch = False, object()
        method(*arguments, **keywords)

    return patch


class _NoticedPatch(pytest.MonkeyPatch):
    setattr = _ending_reuse(pytest.MonkeyPatch.setattr)
    delattr = _ending_reuse(pytest.MonkeyPatch.delattr)
    setitem = _ending_reuse(pytest.MonkeyPatch.setitem)
    delitem = _ending_reuse(pytest.MonkeyPatch.delitem)
