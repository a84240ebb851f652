"""HTTP requests to the lab's own servers on loopback."""

import base64
import http.client
import ssl
from contextlib import closing
from typing import Mapping, NamedTuple

from lab.process import PATIENCE_SECONDS

LOOPBACK = "127.0.0.1"


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Client(NamedTuple):
    """How to reach a server that has TLS or basic auth, or is on the IPv6 loopback."""

    tls: ssl.SSLContext | None = None
    login: str = ""  # USER:PASSWORD
    host: str = LOOPBACK

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"

    def connect(self, port: int) -> http.client.HTTPConnection:
        if self.tls:
            return http.client.HTTPSConnection(self.host, port, timeout=PATIENCE_SECONDS, context=self.tls)
        return http.client.HTTPConnection(self.host, port, timeout=PATIENCE_SECONDS)


def request(
    port: int,
    path: str,
    headers: Mapping[str, str] | None = None,
    method: str = "GET",
    client: Client = Client(),
) -> Response:
    """Unlike urllib, this never goes through a proxy that the environment names."""
    login = (
        {"Authorization": f"Basic {base64.b64encode(client.login.encode()).decode()}"} if client.login else {}
    )
    with closing(client.connect(port)) as connection:
        connection.request(method, path, headers={**login, **(headers or {})})
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read())
