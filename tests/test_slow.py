"""What `make test` keeps of a test that repeats for every cloud and kind."""

from itertools import product

import pytest

from tests.slow import sample


def kept(cases):
    return [cases[number] for number in sorted(sample("test_it", cases))]


@pytest.mark.parametrize("edits", [[{}], [{}, {}], [{"a": 1}, {"a": 2}, {"a": 3}]])
def test_every_row_runs_and_so_does_each_cloud(edits):
    axes = product(["aws", "gcp"], ["bucket", "cache", "database"], edits)

    quick = kept([{"world": cloud, "storage": kind, "edit": edit} for cloud, kind, edit in axes])

    assert len(quick) == max(2, len(edits))
    assert {case["world"] for case in quick} == {"aws", "gcp"}
    assert {id(case["edit"]) for case in quick} == set(map(id, edits))
    assert len({case["storage"] for case in quick}) == len(quick)


@pytest.mark.parametrize(
    "cases",
    [
        [{"armed": armed, "confirmed": confirmed} for armed, confirmed in product([True, False], repeat=2)],
        [{"cloud": "aws", "size": 1}, {"cloud": "gcp", "size": 1}, {"cloud": "gcp", "size": 2}],
    ],
)
def test_a_table_that_was_written_out_runs_whole(cases):
    assert kept(cases) == cases
