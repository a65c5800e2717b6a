"""`make crds` against a registry on loopback. The providers' own registry is never asked."""

import pytest
import yaml
from click.testing import CliRunner

from tests.cluster.harness.objects import load, ref
from tests.cluster.harness.plane import CLOUDS
from tests.cluster.packaging.packages import Registry
from tests.providers.definitions import composed, configs, definition
from tests.providers.download import download
from tests.shared import ROOT

CHART = yaml.safe_load((ROOT / "package/chart/values.yaml").read_text())


def publish(registry, cloud):
    """Publish one cloud's packages under the names that upjet gives them. Return their CRDs."""
    crds = [definition(*type_) for type_ in (*composed(cloud), *configs(cloud))]
    for group in {crd["spec"]["group"] for crd in crds}:
        service = group.partition(".")[0]
        name = f"provider-family-{cloud}" if service == cloud else f"provider-{cloud}-{service}"
        own = [crd for crd in crds if crd["spec"]["group"] == group]
        meta = ref("meta.pkg.crossplane.io/v1", "Provider", name)
        registry.publish(f"{name}:{CHART['providers'][cloud]['version']}", [meta, *own])
    return crds


@pytest.fixture
def registry(cluster):
    return Registry(cluster)


def test_every_crd_is_written_once_all_packages_are_there_and_none_before(registry, tmp_path):
    folder, published = tmp_path / "crds", []
    for cloud in CLOUDS:
        incomplete = CliRunner().invoke(download, [str(folder), "--registry", registry.address])
        assert (incomplete.exit_code, folder.exists()) == (1, False)
        assert f"cannot read package.yaml in {registry.address}/provider-family-{cloud}:" in incomplete.stderr
        published += publish(registry, cloud)

    result = CliRunner().invoke(download, [str(folder), "--registry", registry.address])

    assert result.exit_code == 0, result.output
    assert load(folder / "aws/s3.aws.m.upbound.io_buckets.yaml")[0]["spec"]["names"]["kind"] == "Bucket"
    by_name = [{crd["metadata"]["name"]: crd for crd in crds} for crds in (load(folder), published)]
    assert by_name[0] == by_name[1]
