"""Reads a published edition from a folder, a web server or the Hugging Face Hub."""

import http.client
import os
import re
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

from mupeg_bench.files import file_digest
from mupeg_bench.store.manifest import MANIFEST, Manifest, StoredFile
from mupeg_eval.errors import InputError

STALL_SECONDS = 30.0
RETRY_PAUSES = (0.5, 1.0, 2.0)  # between tries that get no further
MAX_MANIFEST_BYTES = 64 * 2**20
_CHUNK = 2**20
_HUB_ADDRESS = re.compile(r"hf://(?:datasets/)?([^/@]+/[^/@]+)(?:@([^/]+))?(/.*)?")


class Mirror:
    def __init__(self, address: str) -> None:
        self.address, self._token = address, None
        if hub := _HUB_ADDRESS.fullmatch(address):
            host = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
            repository, revision, folder = hub[1], hub[2] or "main", hub[3] or ""
            self._url = host + quote(f"/datasets/{repository}/resolve/{revision}{folder}")
            self._token = os.environ.get("HF_TOKEN")
        elif address.lower().startswith(("http://", "https://", "file://")):
            self._url = quote(address.removesuffix(MANIFEST), safe="%/:@[]+=~,")
        elif Path(address).expanduser().is_dir():
            self._url = Path(address).expanduser().absolute().as_uri()
        else:
            raise InputError(
                f"{address} is not a folder, an http(s):// address or hf://datasets/OWNER/NAME. "
                "Give the place that holds the edition's manifest.json."
            )

    def manifest(self, scratch: Path) -> Manifest:
        copy = scratch / MANIFEST
        self._receive(MANIFEST, copy, None, lambda _: None)
        return Manifest.parse(copy.read_bytes(), self._locate(MANIFEST))

    def download(
        self, file: StoredFile, folder: Path, scratch: Path, advance: Callable[[int], object]
    ) -> None:
        """Go on from any earlier run's bytes. The file takes its name only if it is right."""
        partial = scratch / f"{file.sha256}.partial"
        # The second try starts from nothing, in case it was the earlier bytes that were bad.
        for _ in range(2):
            self._receive(file.path, partial, file.size, advance)
            if file_digest(partial) == file.sha256:
                (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
                partial.replace(folder / file.path)
                return
            partial.unlink()
        raise InputError(
            f"{self._locate(file.path)} is corrupt: its SHA-256 is not the manifest's. Try another "
            "mirror, or ask its owner to publish again."
        )

    def _locate(self, path: str) -> str:
        return f"{self._url.rstrip('/')}/{path}"

    def _receive(
        self, path: str, partial: Path, size: int | None, advance: Callable[[int], object]
    ) -> None:
        partial.touch()
        furthest, pauses = 0, iter(RETRY_PAUSES)
        while (have := partial.stat().st_size) != size:
            try:
                self._append(path, partial, have if size and have < size else 0, size, advance)
                return
            except (OSError, http.client.HTTPException, ValueError) as error:
                if isinstance(error, InputError):
                    raise
                if partial.stat().st_size > furthest:
                    furthest, pauses = partial.stat().st_size, iter(RETRY_PAUSES)
                if _is_final(error) or (pause := next(pauses, None)) is None:
                    raise InputError(
                        f"{self._locate(path)} could not be fetched: {error}. Check the address "
                        "and fetch again; what has arrived is kept."
                    ) from error
                time.sleep(pause)

    def _append(
        self,
        path: str,
        partial: Path,
        have: int,
        size: int | None,
        advance: Callable[[int], object],
    ) -> None:
        request = urllib.request.Request(self._locate(path))
        if have:
            request.add_header("Range", f"bytes={have}-")
        if self._token:
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        with urllib.request.urlopen(request, timeout=STALL_SECONDS) as response:
            # A server that ignores the range sends the whole file.
            resumed = response.headers.get("Content-Range", "").startswith(f"bytes {have}-")
            with partial.open("ab" if have and resumed else "wb") as file:
                for chunk in _chunks(response):
                    if file.tell() + len(chunk) > (limit := size or MAX_MANIFEST_BYTES):
                        raise InputError(
                            f"{self._locate(path)} is longer than {limit:,} bytes, so it is not "
                            "the file that was asked for. Check the address."
                        )
                    file.write(chunk)
                    advance(len(chunk))


def _chunks(response: http.client.HTTPResponse) -> Iterator[bytes]:
    received = 0
    while chunk := response.read1(_CHUNK):
        received += len(chunk)
        yield chunk
    # urllib does not raise when a connection closes early.
    if received < int(response.headers.get("Content-Length", 0)):
        raise ConnectionError("the connection closed early")


def _is_final(error: Exception) -> bool:
    if isinstance(error, urllib.error.HTTPError):
        return error.code < 500 and error.code not in (408, 429)
    cause = getattr(error, "reason", error)
    return isinstance(cause, FileNotFoundError | PermissionError | ValueError)
