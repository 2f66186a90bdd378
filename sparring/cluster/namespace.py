"""The few calls that the coordinator's pod makes to Kubernetes. Its Role allows these and no others."""

import base64
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from kubernetes.client import ApiClient, ApiException, AppsV1Api, Configuration, CoreV1Api
from kubernetes.config import ConfigException, load_incluster_config
from urllib3.exceptions import HTTPError

from sparring.errors import InputError, RunError

_NAME_FILE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_TIMEOUT_S = 5


class Namespace:
    """Every method raises RunError if the API refuses, or does not answer."""

    def __init__(self, name: str, configuration: Configuration) -> None:
        configuration.retries = 0  # Callers try again by themselves, and must be quick to stop.
        client = ApiClient(configuration)
        self._name, self._apps, self._core = name, AppsV1Api(client), CoreV1Api(client)

    def replicas(self, deployment: str) -> int:
        scale = self._call(self._apps.read_namespaced_deployment_scale, "read deployment", deployment)
        return (scale.spec and scale.spec.replicas) or 0  # The API leaves a zero out.

    def scale(self, deployment: str, replicas: int) -> None:
        change = {"spec": {"replicas": replicas}}
        self._call(self._apps.patch_namespaced_deployment_scale, "scale deployment", deployment, change)

    def read_map(self, name: str) -> dict[str, str]:
        return dict(self._call(self._core.read_namespaced_config_map, "read configmap", name).data or {})

    def change_map(self, name: str, changes: Mapping[str, str | None]) -> None:
        """None removes a key."""
        self._call(self._core.patch_namespaced_config_map, "change configmap", name, {"data": dict(changes)})

    def fill_secret(self, name: str, key: str, value: str) -> None:
        """Unless it has a value already."""
        if not (self._call(self._core.read_namespaced_secret, "read secret", name).data or {}).get(key):
            change = {"data": {key: base64.b64encode(value.encode()).decode()}}
            self._call(self._core.patch_namespaced_secret, "fill secret", name, change)

    def _call[Reply](self, method: Callable[..., Reply], doing: str, name: str, *body: Any) -> Reply:
        try:
            return method(name, self._name, *body, _request_timeout=_TIMEOUT_S)
        except ApiException as error:
            raise RunError(f"cannot {doing}/{name} in namespace {self._name}: {error.reason}") from None
        except HTTPError:
            raise RunError(f"cannot {doing}/{name}: the Kubernetes API does not answer") from None


def own_namespace() -> Namespace:
    try:
        load_incluster_config(configuration := Configuration())
        return Namespace(_NAME_FILE.read_text().strip(), configuration)
    except (ConfigException, OSError) as error:
        raise InputError(f"--kubernetes needs a pod with a service account: {error}") from None
