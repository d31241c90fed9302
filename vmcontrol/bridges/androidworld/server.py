"""The calls of AndroidWorld's `server/android_server.py`."""

import socket
from typing import Any

import httpx
import numpy as np
from PIL import Image

from vmcontrol.errors import SandboxError

# Setting a task up restores applications' data, which takes minutes on a slow emulator.
SECONDS = 600
MAX_BYTES = 256 * 2**20


class Refused(SandboxError):
    """The server answered, but with an error. It gives no cause, except in its own log."""


class Server:
    def __init__(self, address: str) -> None:
        self.address = address
        self._client = httpx.Client(
            base_url=address,
            timeout=httpx.Timeout(SECONDS, connect=10),
            # After an error it closes the connection without saying so.
            limits=httpx.Limits(max_keepalive_connections=0),
            trust_env=False,
        )

    def check(self) -> None:
        """It serves one request at a time, so even `/health` waits for a task's set-up."""
        url = self._client.base_url
        try:
            socket.create_connection(
                (url.host, url.port or socket.getservbyname(url.scheme)), timeout=10
            ).close()
        except OSError as error:
            raise SandboxError(f"AndroidWorld's server does not answer at {self.address}.") from error

    def get(self, path: str, key: str, **query: Any) -> Any:
        try:
            return self._send("GET", path, params=query).json()[key]
        except (ValueError, LookupError, TypeError) as error:
            raise SandboxError(
                f"{self.address} does not answer {path} as AndroidWorld's server does."
            ) from error

    def post(self, path: str, **query: Any) -> None:
        self._send("POST", path, params=query)

    def act(self, action_type: str, **fields: Any) -> None:
        self._send("POST", "/execute_action", json={"action_type": action_type, **fields})

    def screenshot(self, *, at_rest: bool) -> Image.Image:
        """It is JSON of rows of RGB triples, some 30 MB, which is read without a Python object for each."""
        body = self._send("GET", "/screenshot", params={"wait_to_stabilize": at_rest}).content
        rows = body[body.find(b"[") : body.rfind(b"]")].replace(b" ", b"")
        try:
            numbers = np.fromstring(rows.translate(None, b"[]"), dtype=np.uint8, sep=",")
            return Image.fromarray(numbers.reshape(rows.count(b"]]"), -1, 3))
        except ValueError as error:
            raise SandboxError("AndroidWorld's server sent a screenshot that cannot be read.") from error

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        body = bytearray()
        try:
            with self._client.stream(method, path, **options) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise SandboxError(
                            f"AndroidWorld's server sent over {MAX_BYTES // 2**20} MiB for {path}."
                        )
        except httpx.HTTPError as error:
            raise SandboxError(
                f"AndroidWorld's server at {self.address} did not answer {path} ({type(error).__name__})."
            ) from error
        if response.status_code != 200:
            raise Refused(
                f"AndroidWorld's server answered {path} with status {response.status_code}. Its log has the cause."
            )
        return httpx.Response(200, content=bytes(body))
