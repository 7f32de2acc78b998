"""Fetches a model into a pod, or sends one to the operator.

This file runs in the user's image, from the claim's Secret. So it needs only the standard library
of Python 3.8. It outlasts the operator's restarts, and resumes a transfer that was cut.

    transfer.py fetch FILE
    transfer.py publish FILE [EXIT_CODE_FILE]
"""

from __future__ import annotations

import hashlib
import http.client
import json
import shutil
import ssl
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

PIECE = 2**20
LARGEST = 4 * 2**30
LARGEST_METRICS = 2**16
PATIENCE_SECONDS = 3600
FINAL_STATUSES = (403, 413)


def setting(name: str) -> str:
    return Path(__file__).with_name(name).read_text()


def request(method: str, path: str, headers: dict[str, str], body: Any = None) -> Any:
    tls = ssl.create_default_context()
    if setting("certificate"):
        tls.verify_flags |= 0x80000  # Trust the certificate, though it is not an authority's.
        tls.load_verify_locations(cadata=setting("certificate"))
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    headers = {"Authorization": f"Bearer {setting('token')}", **headers}
    asked = urllib.request.Request(f"{setting('url')}/{path}", body, headers, method=method)
    return urllib.request.build_opener(*handlers).open(asked, timeout=120)


def patiently(work: Callable[[], None]) -> None:
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return work()
        except (OSError, http.client.HTTPException) as error:
            cause, is_final = str(error), time.monotonic() > give_up_at
            if isinstance(error, urllib.error.HTTPError):
                cause = error.read(1000).decode(errors="replace")
                is_final = is_final or error.code in FINAL_STATUSES
            if is_final:
                sys.exit(f"The model's transfer has failed: {cause}")
            sys.stderr.write(f"Trying {setting('url')} again: {cause}\n")
            time.sleep(2)


def digest_of(path: Path) -> str:
    hashed = hashlib.sha256()
    with path.open("rb") as file:
        for piece in iter(lambda: file.read(PIECE), b""):
            hashed.update(piece)
    return f"sha256:{hashed.hexdigest()}"


def fetch(path: Path) -> None:
    part, size = path.with_suffix(".part"), int(setting("size"))
    with part.open("ab") as file:
        if file.tell() < size:
            with request("GET", "input", {"Range": f"bytes={file.tell()}-"}) as reply:
                shutil.copyfileobj(reply, file, PIECE)
        if file.tell() < size:
            raise OSError("the download was cut short")
    if digest_of(part) != setting("digest"):
        part.unlink()
        raise OSError("the download has another digest")
    part.replace(path)


def upload(path: Path, digest: str) -> None:
    size = path.stat().st_size
    headers = {"Upload-Length": str(size)}
    with request("PUT", f"output/{digest}", headers) as reply:
        offset = int(reply.headers["Upload-Offset"])
    if offset < size:
        with path.open("rb") as file:
            file.seek(offset)
            headers.update({"Upload-Offset": str(offset), "Content-Length": str(size - offset)})
            request("PUT", f"output/{digest}", headers, iter(lambda: file.read(PIECE), b"")).close()


def describe(path: Path) -> dict[str, str]:
    """Return the report on the file that the job has written, or on why there is none."""
    metrics = path.with_name("metrics.json")
    try:
        if not 0 < path.stat().st_size <= LARGEST:
            return {"error": f"{path} is empty, or over 4 GiB"}
        report = {"digest": digest_of(path)}
        if metrics.is_file() and metrics.stat().st_size <= LARGEST_METRICS:
            report["metrics"] = metrics.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        return {"error": f"cannot read {error.filename}: {error.strerror}"}
    return report


def publish(path: Path, exit_code: Path | None = None) -> None:
    while exit_code and not exit_code.read_text():
        time.sleep(0.2)
    if exit_code and exit_code.read_text() != "0":
        return
    report = describe(path)
    if "digest" in report:
        patiently(lambda: upload(path, report["digest"]))
    patiently(lambda: request("POST", "report", {}, json.dumps(report).encode()).close())


if __name__ == "__main__":
    paths = [Path(each) for each in sys.argv[2:]]
    if sys.argv[1] == "fetch":
        patiently(lambda: fetch(*paths))
    else:
        publish(*paths)
