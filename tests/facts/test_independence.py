"""A fake cloud that read the product's tables would agree with every mistake in them."""

import ast

import pytest

from tests.shared import ROOT

# Names of annotations, and helpers for Kubernetes objects and times. None knows a resource type.
HARMLESS = {"names", "clock", "dig", "put", "Ref", "set_condition"}
FAKES = {
    "in-memory": [ROOT / "tests/world/cloud.py"],
    "control-plane": sorted((ROOT / "tests/cluster/harness/provider").rglob("*.py")),
}


def imports(path):
    """Yield the dotted name of everything that a file imports, inside its functions too."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import, which this test cannot follow"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def file_of(dotted):
    path = ROOT / dotted.replace(".", "/")
    found = [each for each in (path.with_suffix(".py"), path / "__init__.py") if each.is_file()]
    return found[0] if found else file_of(dotted.rpartition(".")[0])


def taken_from_the_product(paths):
    """Return what these files import from the product, directly or through other test code."""
    waiting, read, taken = list(paths), set(), set()
    while waiting:
        if (path := waiting.pop()) not in read:
            read.add(path)
            found = list(imports(path))
            taken |= {name for name in found if name.partition(".")[0] in ("function", "package")}
            waiting += [file_of(name) for name in found if name.startswith("tests.")]
    return {name for name in taken if name.rpartition(".")[2] not in HARMLESS}


@pytest.mark.parametrize("fake", FAKES)
def test_a_fake_cloud_takes_no_fact_from_the_product(fake):
    assert FAKES[fake]
    assert taken_from_the_product(FAKES[fake]) == set()


def test_twin_an_import_by_way_of_other_test_code_is_found(tmp_path):
    (tmp_path / "cloud.py").write_text("def kinds():\n    from tests.world.claims import CLOUDS\n")

    assert taken_from_the_product([tmp_path / "cloud.py"])
