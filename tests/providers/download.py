"""Takes the CRDs out of the providers' published packages: `python -m tests.providers.download`.

The packages are those of the kinds that Holdfast composes, at the versions that the chart installs.
"""

import subprocess
import tarfile
from pathlib import Path

import click
import yaml

from tests.providers.definitions import composed
from tests.shared import CRDS, DOWNLOADED_CRDS, ROOT, TOOLS


def packages(cloud):
    services = sorted({api_version.partition(".")[0] for api_version, _ in composed(cloud)})
    return [f"provider-family-{cloud}", *(f"provider-{cloud}-{service}" for service in services)]


def crds_in(reference):
    """Return the CRDs in a package's image."""
    with subprocess.Popen([TOOLS / "bin/crane", "export", reference, "-"], stdout=subprocess.PIPE) as crane:
        try:
            with tarfile.open(fileobj=crane.stdout, mode="r|") as files:
                member = next(each for each in files if Path(each.name).name == "package.yaml")
                text = files.extractfile(member).read()
        except (tarfile.ReadError, StopIteration):
            raise click.ClickException(f"cannot read package.yaml in {reference}") from None
        finally:
            # The rest of the image is the provider's program.
            crane.kill()
    objects = yaml.load_all(text, yaml.CSafeLoader)
    return [each for each in objects if each and each["kind"] == "CustomResourceDefinition"]


@click.command()
@click.option("--registry", help="A mirror, in place of the chart's `providers.<cloud>.registry`.")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=CRDS or DOWNLOADED_CRDS)
def download(folder, registry):
    """Write the providers' CRDs to FOLDER/<cloud>/<group>_<plural>.yaml."""
    providers = yaml.safe_load((ROOT / "package/chart/values.yaml").read_text())["providers"]
    files = {}
    for cloud, settings in providers.items():
        for package in packages(cloud):
            reference = f"{registry or settings['registry']}/{package}:{settings['version']}"
            click.echo(f"Reading {reference}", err=True)
            for crd in crds_in(reference):
                # Crossplane would point it at the provider's webhook, and no test runs one.
                crd["spec"].pop("conversion", None)
                name = f"{cloud}/{crd['spec']['group']}_{crd['spec']['names']['plural']}.yaml"
                files[folder / name] = yaml.dump(crd, Dumper=yaml.CSafeDumper)
    # Only now, so that a failed download leaves no half of a set for the tests to find.
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


if __name__ == "__main__":
    download()
