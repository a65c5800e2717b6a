"""Writes every file that is made from the models in function/api. Run it with `make generate`."""

from pathlib import Path

from function.api import manifests, names
from function.api.claims import CLAIM_KINDS
from function.cli.yaml_text import dump
from package import chart_files, gitops_files, monitoring_files, reference

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Generated from function/api by `make generate`. Do not edit."


def files() -> dict[str, str]:
    """Return the text of each generated file, by its path in the repository."""
    objects = {
        "package/configuration/crossplane.yaml": manifests.configuration(),
        f"package/input/{names.GROUP}_inputs.yaml": manifests.input_crd(),
    }
    for kind, claim in CLAIM_KINDS.items():
        objects[f"package/configuration/definitions/{claim.noun}.yaml"] = manifests.xrd(kind)
        objects[f"package/configuration/compositions/{claim.noun}.yaml"] = manifests.composition(kind)
    pages = {
        "docs/reference/claims.md": reference.claims(),
        "docs/reference/environment.md": reference.environment(),
    }
    generated = {
        # The marker comes first, because some tools take a comment above it for an empty document.
        path: dump([body], sort_keys=False).replace("---\n", f"---\n# {NOTICE}\n", 1)
        for path, body in objects.items()
    } | {path: f"<!-- {NOTICE} -->\n\n{page}" for path, page in pages.items()}
    return generated | chart_files.files()


def main() -> None:
    for name, text in (files() | gitops_files.files() | monitoring_files.files()).items():
        path = ROOT / name
        if not path.exists() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            print(f"Wrote {name}")


if __name__ == "__main__":
    main()
