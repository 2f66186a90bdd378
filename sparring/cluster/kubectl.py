"""Reaches a run from outside its cluster. `kubectl` knows the user's context and how to sign in."""

import base64
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from sparring.errors import InputError

_PATIENCE = "20s"
_SIGN_IN_S = 30


def _start(namespace: str, *arguments: str) -> subprocess.Popen[str]:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", namespace):
        raise InputError(f"{namespace!r} is not a namespace: write an address such as k8s://sparring")
    command = ["kubectl", f"--namespace={namespace}", *arguments]
    try:
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    except OSError as error:
        raise InputError(f"k8s://{namespace} needs kubectl on PATH: {error.strerror}") from None


def _failure(namespace: str, said: str) -> InputError:
    return InputError(
        f"cannot reach k8s://{namespace}: {(said.strip().splitlines() or ['kubectl failed'])[-1]}"
    )


def read_token(namespace: str) -> str:
    query = ("get", "secret/token", "--output=jsonpath={.data.token}", f"--request-timeout={_PATIENCE}")
    with _start(namespace, *query) as process:
        try:
            encoded, said = process.communicate(timeout=_SIGN_IN_S)
        except subprocess.TimeoutExpired:
            process.kill()
            raise _failure(
                namespace, "kubectl does not answer; run it yourself, in case it wants a sign-in"
            ) from None
    if process.returncode or not encoded:
        raise _failure(namespace, said if process.returncode else "its coordinator has not started yet")
    return base64.b64decode(encoded).decode().strip()


@contextmanager
def forward(namespace: str, service: str = "coordinator", port: int = 7700) -> Iterator[str]:
    """An address on loopback that leads to the service."""
    options = ("--address=127.0.0.1", f"--pod-running-timeout={_PATIENCE}")
    with _start(namespace, "port-forward", *options, f"service/{service}", f":{port}") as process:
        try:
            assert process.stdout
            if not (found := re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())):
                raise _failure(namespace, process.communicate()[1])
            yield found[0]
        finally:
            process.kill()
