"""Fetching a URL that a task file gives. The file is not trusted, so only public web addresses are reached."""

import ipaddress
import socket
import ssl
import time
from collections.abc import Collection
from typing import IO
from urllib.request import getproxies, proxy_bypass

import httpx

from benchmark.resources.downloads import cache
from benchmark.resources.downloads.cache import Unusable

MAX_REDIRECTS = 10
SILENCE_SECONDS = 30
MAX_SECONDS = 600
PORTS = {"http": 80, "https": 443}
# These carry an IPv4 address, which may be a private one, in their last four bytes.
TRANSLATED = tuple(map(ipaddress.IPv6Network, ("::ffff:0:0/96", "64:ff9b::/96", "::/96")))


class DownloadUnreachable(Unusable):
    pass


def fetch(url: str, output: IO[bytes], allowed: Collection[str] = ()) -> None:
    """`allowed` has the hosts, as `host` or `host:port`, that may be private."""
    deadline = time.monotonic() + MAX_SECONDS
    try:
        target = httpx.URL(url)
        for _ in range(MAX_REDIRECTS + 1):
            if (moved := _get(target, output, allowed, deadline)) is None:
                return
            target = moved
    except (httpx.InvalidURL, UnicodeError) as error:
        raise Unusable(f"It is not a web address: {error}") from error
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise DownloadUnreachable(f"Its host cannot be reached: {error}") from error
    except httpx.HTTPError as error:
        raise Unusable(f"The transfer failed: {error}") from error
    raise Unusable(f"It redirects more than {MAX_REDIRECTS} times.")


def _get(url: httpx.URL, output: IO[bytes], allowed: Collection[str], deadline: float) -> httpx.URL | None:
    """Writes the file, or returns where it has moved to."""
    if url.scheme not in PORTS or not url.host or not 0 < (url.port or 1) < 2**16:
        raise Unusable("Only http and https addresses are fetched.")
    host, port = url.raw_host.decode(), url.port or PORTS[url.scheme]
    proxy = None if proxy_bypass(host) else getproxies().get(url.scheme)
    trusted = f"{host}:{port}" in allowed or (host in allowed and port in PORTS.values())
    addresses = [host] if trusted else _public_addresses(host, port)
    headers = {"Host": url.netloc.decode(), "Accept-Encoding": "identity"}
    with httpx.Client(
        proxy=proxy, trust_env=False, verify=ssl.create_default_context(), timeout=SILENCE_SECONDS
    ) as client:
        # The connection goes to an address that was checked, since a second look-up might give another.
        *earlier, last = [
            client.build_request(
                "GET", url.copy_with(host=address), headers=headers, extensions={"sni_hostname": host}
            )
            for address in ([host] if proxy else addresses)
        ]
        response = _first_answer(client, earlier) or client.send(last, stream=True)
        if response.has_redirect_location:
            return url.join(response.headers["Location"])
        if response.status_code != 200:
            raise Unusable(f"{host} answered {response.status_code} {response.reason_phrase}.")
        for chunk in response.iter_bytes():
            if output.tell() + len(chunk) > cache.MAX_BYTES:
                raise Unusable(cache.TOO_LARGE)
            if time.monotonic() > deadline:
                raise Unusable(f"It took longer than {MAX_SECONDS} s.")
            output.write(chunk)
    return None


def _first_answer(client: httpx.Client, requests: list[httpx.Request]) -> httpx.Response | None:
    for request in requests:
        try:
            return client.send(request, stream=True)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            continue
    return None


def _public_addresses(host: str, port: int) -> list[str]:
    try:
        found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    except OSError as error:
        raise DownloadUnreachable(
            f"The name {host} cannot be looked up. "
            f"If only your proxy knows it, allow {host} as a private host (--allow-host {host})."
        ) from error
    if not all(map(is_public, found)):
        raise Unusable(
            f"{host} is a private address. "
            f"If you trust it, allow {host}:{port} as a private host (--allow-host {host}:{port})."
        )
    return found


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        if any(parsed in network for network in TRANSLATED):
            parsed = ipaddress.IPv4Address(parsed.packed[-4:])
        elif parsed.sixtofour or parsed.is_site_local:
            return False
    return parsed.is_global and not parsed.is_multicast and not parsed.is_reserved
