"""A start that fails says why and exits non-zero, so that the pod is not taken for healthy."""

import os
import subprocess

import pytest

from tests.cluster.harness.certificates import write_certificates
from tests.server.running import PATIENCE, command, free_address, serving

pytestmark = pytest.mark.slow


def failure(*flags, address=None):
    env = {
        name: value for name, value in os.environ.items() if name not in ("TLS_SERVER_CERTS_DIR", "INSECURE")
    }
    argv = command(*flags, address=address or free_address())
    ended = subprocess.run(argv, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode != 0
    assert "Traceback" not in ended.stderr + ended.stdout
    return ended.stderr.splitlines()[-1]


def test_with_no_certificates_it_does_not_fall_back_to_plain_text():
    assert "--tls-server-certs-dir" in failure()


@pytest.mark.parametrize("fault", ["no key", "empty authority", "another certificate's key"])
def test_unusable_certificates_are_named(tmp_path, fault):
    folder = write_certificates(tmp_path / "tls")
    if fault == "no key":
        (folder / "tls.key").unlink()
    elif fault == "empty authority":
        (folder / "ca.crt").write_text("")
    else:
        (write_certificates(tmp_path / "other") / "tls.key").replace(folder / "tls.key")
    assert f"cannot use tls.crt, tls.key and ca.crt in {folder}" in failure(
        "--tls-server-certs-dir", str(folder)
    )


def test_a_second_server_does_not_share_the_port_of_the_first(tmp_path):
    with serving(tmp_path, "--insecure") as first:
        assert f"cannot listen on {first.address}" in failure("--insecure", address=first.address)
        assert f"cannot serve metrics on {first.address}" in failure(
            "--insecure", "--metrics-address", first.address
        )


def test_an_address_with_no_valid_port_is_named():
    assert "127.0.0.1:grpcs" in failure("--insecure", address="127.0.0.1:grpcs")


def test_a_port_that_grpc_would_wrap_around_is_refused():
    assert "65535" in failure("--insecure", address="127.0.0.1:94430")


@pytest.mark.parametrize("flag", ["--max-recv-message-size=0", "--max-send-message-size=4096"])
def test_a_message_size_that_cannot_work_is_refused(flag):
    assert "from 1 to 2047" in failure("--insecure", flag)
