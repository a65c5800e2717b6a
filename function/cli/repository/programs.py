"""Runs other programs, and builds in a folder that holds only what the build may read."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from function.cli.repository.documents import MAX_FILE_BYTES, InputError

MAX_SECONDS = 120


class ProgramError(InputError):
    """A program ran, and refused its input."""


def run(
    command: Sequence[str], folder: Path | None = None, environ: Mapping[str, str] | None = None
) -> bytes:
    """Return what a program prints. Raise `InputError` with its complaint if it fails."""
    name = Path(command[0]).name
    with tempfile.TemporaryFile() as output:
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                env=environ,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                timeout=MAX_SECONDS,
            )
        except FileNotFoundError:
            raise InputError(f"{name} is not installed") from None
        except subprocess.TimeoutExpired:
            raise InputError(f"{name} took longer than the limit of {MAX_SECONDS} seconds") from None
        except (ValueError, OSError) as error:
            raise InputError(f"{name} cannot be run with these arguments: {error}") from None
        if done.returncode:
            raise ProgramError(f"{name} failed: {done.stderr.decode(errors='replace').strip()}")
        if output.tell() > MAX_FILE_BYTES:
            raise InputError(f"{name} printed more than the limit of {MAX_FILE_BYTES >> 20} MiB")
        output.seek(0)
        return output.read()


class Sandbox:
    """Runs builds on copies of their files. What both trees of a comparison share is built once."""

    def __init__(self) -> None:
        self._built: dict[bytes, str] = {}

    def kustomize(self, files: Mapping[str, bytes], folder: str) -> str:
        if program := shutil.which("kustomize"):
            return self._build([program, "build", folder], files)
        if program := shutil.which("kubectl"):
            return self._build([program, "kustomize", folder], files)
        raise InputError("building it takes kustomize or kubectl, and neither is installed")

    def helm(self, files: Mapping[str, bytes], arguments: Sequence[str]) -> str:
        if program := shutil.which("helm"):
            return self._build([program, "template", *arguments], files)
        raise InputError("building it takes helm, which is not installed")

    def _build(self, command: list[str], files: Mapping[str, bytes]) -> str:
        key = hashlib.sha256(repr((command, sorted(files.items()))).encode()).digest()
        if key not in self._built:
            with tempfile.TemporaryDirectory(prefix="holdfast-") as name:
                folder = Path(name)
                for path, content in files.items():
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    (folder / path).write_bytes(content)
                self._built[key] = run(command, folder, _without_access(folder)).decode(errors="replace")
        return self._built[key]


def _without_access(folder: Path) -> dict[str, str]:
    """Hide the user's plug-ins and cluster. Version managers need the rest to find a program."""
    nowhere = str(folder / "nowhere")
    hidden = ("HELM_PLUGINS", "KUSTOMIZE_PLUGIN_HOME", "KUBECONFIG")
    environ = {name: value for name, value in os.environ.items() if not name.startswith("HELM_")}
    # An empty list allows Git no protocol, should kustomize find a remote base that Holdfast has missed.
    return {**environ, **dict.fromkeys(hidden, nowhere), "GIT_ALLOW_PROTOCOL": ""}
