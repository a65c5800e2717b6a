"""What every build of one command shares."""

from dataclasses import dataclass
from pathlib import Path

from function.cli.repository.programs import Sandbox
from function.cli.repository.remote import Downloader


@dataclass(frozen=True)
class Tools:
    sandbox: Sandbox
    downloader: Downloader
    # A folder that is deleted when the command has read everything.
    scratch: Path
