"""Downloading the public corpora that a manifest lists."""

import hashlib
import http.client
import json
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from chemner.errors import InputError
from chemner.files import read_text, replacing


def blob_id(content: bytes) -> str:
    """The name that git gives this content."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def fetch(manifest: Path, folder: Path) -> Iterator[Path]:
    """Give each file's path once it is whole and checked. Files that are there are kept."""
    try:
        corpora = json.loads(read_text(manifest))["corpora"]
        files = [
            (c["base_url"] + f["path"], folder / f["to"], f["git_blob"])
            for c in corpora
            for f in c.get("files", ())
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(str(manifest), f"not a corpus manifest ({error!r})") from error
    for url, target, expected in files:
        if not target.exists():
            try:
                with urllib.request.urlopen(url, timeout=60) as response:
                    content = response.read()
            except (OSError, http.client.HTTPException) as error:
                raise InputError(url, f"could not be downloaded ({error})") from error
            if blob_id(content) != expected:
                raise InputError(url, f"expected the git blob {expected}, got {blob_id(content)}")
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as partial:
                partial.write_bytes(content)
        yield target
