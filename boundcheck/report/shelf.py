"""The files of a folder that boundcheck wrote. Each carries a stamp at its top that names what it is about.

A file is replaced or deleted only for the subject in its stamp, and only while the folder is locked.
"""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from boundcheck.errors import BadInput
from boundcheck.report.records import Record
from boundcheck.textfiles import read_text, write_texts

INDEX = "index"
PAGE, WITNESS, CERTIFICATE, RECORD = SUFFIXES = ".html", ".witness.json", ".certificate.json", ".result.json"

_RESERVED = re.compile(rf"{INDEX}|con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # the rest are devices on Windows
_LONGEST = 80  # of a name
_TOP = 200  # bytes in which the stamp must stand
_MAX_RECORD = 1_000_000


def stamp(subject: str) -> str:
    return f"boundcheck {hashlib.sha256(subject.encode(errors='backslashreplace')).hexdigest()[:16]}"


def stamped_json(subject: str, document: Mapping[str, Any]) -> str:
    """One key a line."""
    items = {"generator": stamp(subject), **document}.items()
    return "{\n" + ",\n".join(f" {json.dumps(key)}: {json.dumps(x, allow_nan=False)}" for key, x in items) + "\n}\n"


def check_usable(folder: Path) -> None:
    """Without creating anything."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    try:
        if not nearest.is_dir():
            raise BadInput(f"{folder}: cannot write reports there, as {nearest} is not a folder")
        if not os.access(nearest, os.R_OK * (nearest == folder) | os.W_OK | os.X_OK):
            raise BadInput(f"{folder}: cannot write reports there, for want of permission on {nearest}")
        folder.exists()  # raises for a name that is too long
    except OSError as error:
        raise BadInput(f"{folder}: cannot write reports there: {error.strerror}") from None
    index = folder / f"{INDEX}{PAGE}"
    if os.path.lexists(index) and not _is_about(index, INDEX):
        raise BadInput(f"{index}: boundcheck did not write this file and will not replace it; choose another --out")


class Shelf:
    """A folder, for as long as it is locked."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._present = {name.casefold(): folder / name for name in sorted(os.listdir(folder))}  # noqa: PTH208
        self._used: set[str] = set()
        self.records = {record.stem: record for record in self._read_records()}

    @classmethod
    @contextmanager
    def locked(cls, folder: Path) -> Iterator["Shelf"]:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".boundcheck.lock"):
            check_usable(folder)
            yield cls(folder)

    def stem_for(self, subject: str, name: str) -> str:
        """The stem that this subject had before, or else a free one. Asked twice, it gives two."""
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        slug = re.sub(r"\W+", "-", plain)[:_LONGEST].strip("-") or "claim"
        earlier = sorted((stem for stem, record in self.records.items() if subject_of(record) == subject), key=len)
        numbered = (slug if k == 1 else f"{slug}-{k}" for k in count(1))
        stem = next(stem for stems in (earlier, numbered) for stem in stems if self._is_free(stem, subject))
        for old in earlier:  # a user's file now has one of its names, so the subject moves and leaves no stale verdict
            if old.casefold() not in self._used and not self._is_free(old, subject):
                self.put(old, subject, {})
                del self.records[old]
        self._used.add(stem.casefold())
        return stem

    def put(self, stem: str, subject: str, texts: Mapping[str, str], record: Record | None = None) -> None:
        """Evidence comes before the page that names it. What is stale goes last, so a failed write loses nothing."""
        if record is not None:
            texts = {**texts, RECORD: stamped_json(subject, record.to_json())}
        order = (suffix for suffix in (WITNESS, CERTIFICATE, PAGE, RECORD) if suffix in texts)
        wanted = {self.folder / f"{stem}{suffix}": texts[suffix] for suffix in order}
        write_texts({path: text for path, text in wanted.items() if not _holds(path, text)})
        if record is not None:
            self.records[stem] = record
        for suffix in set(SUFFIXES) - texts.keys():
            if _is_about(stale := self.folder / f"{stem}{suffix}", subject):
                stale.unlink()

    def _is_free(self, stem: str, subject: str) -> bool:
        if stem.casefold() in self._used or _RESERVED.fullmatch(stem):
            return False
        names = (f"{stem}{suffix}" for suffix in SUFFIXES)
        found = {self.folder / name: self._present.get(name.casefold()) for name in names}
        return all(twin is None or _is_about(path, subject) for path, twin in found.items())

    def _read_records(self) -> Iterator[Record]:
        """Of the pages that are still there."""
        for path in self.folder.glob(f"*{RECORD}"):
            stem = path.name.removesuffix(RECORD)
            try:
                record = Record.from_json(json.loads(read_text(path, _MAX_RECORD)), stem) if path.is_file() else None
            except (BadInput, ValueError, RecursionError):
                continue
            if record and all(_is_about(self.folder / f"{stem}{end}", subject_of(record)) for end in (RECORD, PAGE)):
                yield record


def subject_of(record: Record) -> str:
    return f"{record.kind} {record.id}"


def _holds(path: Path, text: str) -> bool:
    try:
        return path.is_file() and path.read_bytes() == text.encode("utf-8", "replace")
    except OSError:
        return False


def _is_about(path: Path, subject: str) -> bool:
    try:
        if path.is_symlink() or not path.is_file():
            return False
        with path.open("rb") as file:
            return stamp(subject).encode() in file.read(_TOP)
    except OSError:
        return False
