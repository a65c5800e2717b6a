"""Files that need no build. A folder may hold anything, but a broken manifest could hide a claim."""

import mmap
import re
from pathlib import Path

from function.api import names
from function.cli.repository.built import Built, Unseen, shows_claims
from function.cli.repository.checkout import Checkout, OutsideError
from function.cli.repository.documents import (
    MANIFEST,
    MAX_FILE_BYTES,
    InputError,
    TemplateError,
    decode,
    loads,
)

SUFFIXES = (".yaml", ".yml", ".json")

# One of these is in every file that holds a claim or a managed resource, or says where some are.
_MATTERS = "holdfast|EnvironmentConfig|forProvider|argoproj\\.io/v|toolkit\\.fluxcd\\.io/v"
# API descriptions and test data in JSON are full of manifests' words, and slow to read as YAML.
_LARGE_JSON = 1024 * 1024


def read(checkout: Checkout, path: Path) -> Built:
    """Read a file that was found in a folder."""
    address, text = checkout.address(path), ""
    try:
        real = checkout.real(path)
        text = _text(checkout, path)
        return Built(loads(text, checkout.name(path), only_objects=False), used={real})
    except OutsideError:
        return Built(unseen=[outside(checkout, path)])
    except TemplateError as error:
        unseen = Unseen(address, f"line {error.line} is a template, not YAML", has_claims=shows_claims(text))
        # Changing a template matters only if it may hold a claim or say where some are.
        return Built(unseen=[unseen.given(text)] if _matters(text) else [], used={real})
    except InputError as error:
        if path.suffix.lower() == ".json" and text and not _matters(text):
            return Built()
        failure = Unseen(address, error.message, failed=True, has_claims=names.GROUP in text)
        return Built(unseen=[failure], used={real})


def outside(checkout: Checkout, link: Path) -> Unseen:
    return Unseen(checkout.address(link), "it links to outside the repository").given(str(link.readlink()))


def _text(checkout: Checkout, path: Path) -> str:
    """Return a file's text, or nothing if it plainly is no manifest."""
    if checkout.is_file(path) and path.stat().st_size > MAX_FILE_BYTES:
        with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if not re.search(_MATTERS.encode(), content):
                return ""
    data = checkout.read(path)
    # Without its NUL bytes, UTF-16 shows the same ASCII words as UTF-8.
    glance = data.replace(b"\0", b"").decode(errors="replace")
    large_json = path.suffix.lower() == ".json" and len(data) > _LARGE_JSON
    if not MANIFEST.search(glance) or (large_json and not _matters(glance)):
        return ""
    return decode(data, checkout.name(path))


def _matters(text: str) -> bool:
    return bool(re.search(_MATTERS, text))
