"""A real provider-upjet-aws program in place of the stand-in, against the same moto."""

import os

import pytest

PROGRAM = os.environ.get("HOLDFAST_PROVIDER")


def needs_stand_in(reason):
    """Skip the running test if the provider is a real one."""
    if PROGRAM:
        pytest.skip(f"needs the stand-in provider, not $HOLDFAST_PROVIDER: {reason}")
