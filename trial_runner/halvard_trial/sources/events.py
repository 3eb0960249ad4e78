"""The scalars in a TensorBoard event file: TFRecord's framing, and the few protobuf fields that hold them."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from halvard_trial.sources.base import Unreadable

_HEADER = struct.Struct("<QI")  # the data's length, and a checksum of that
_CHECKSUM = struct.Struct("<I")
_LARGEST_READ = 1 << 16  # anything larger is a picture or a graph

# The numbers of the fields in TensorFlow's event.proto, summary.proto and tensor.proto.
_WALL_TIME, _STEP, _SUMMARY = 1, 2, 5
_TAG, _SIMPLE_VALUE, _TENSOR = 1, 2, 8
_DTYPE, _CONTENT = 1, 4
_FLOATS = {1: ("<f", 5), 2: ("<d", 6)}  # by dtype: the format, and the field that is used in place of the content


class Scalar(NamedTuple):
    time: float
    step: int
    folder: str
    tag: str
    value: float


class EventFile:
    def __init__(self, path: Path, folder: str) -> None:
        self._path, self._folder = path, folder
        self._offset = 0

    def read(self) -> Iterator[Scalar]:
        """Those of the whole records that are new."""
        with self._path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            while self._offset + _HEADER.size <= size:
                file.seek(self._offset)
                header = file.read(_HEADER.size)
                length, checksum = _HEADER.unpack(header)
                if checksum != _checksum(header[:8]):
                    if self._offset:
                        raise self._damaged()
                    return  # only its name is an event file's
                end = self._offset + _HEADER.size + length + _CHECKSUM.size
                if end > size:
                    return
                if length <= _LARGEST_READ:
                    yield from self._checked(file.read(length), file.read(_CHECKSUM.size))
                self._offset = end

    def _checked(self, data: bytes, checksum: bytes) -> list[Scalar]:
        try:
            if _CHECKSUM.pack(_checksum(data)) == checksum:
                return list(self._scalars(data))
        except (IndexError, KeyError, TypeError, AttributeError, struct.error):
            pass
        raise self._damaged()

    def _scalars(self, data: bytes) -> Iterator[Scalar]:
        event = dict(_fields(data))
        [time] = struct.unpack("<d", event.get(_WALL_TIME, bytes(8)))
        for _, entry in _fields(event.get(_SUMMARY, b"")):
            fields = dict(_fields(entry))
            if (value := _value(fields)) is not None:
                tag = fields.get(_TAG, b"").decode(errors="replace")
                yield Scalar(time, event.get(_STEP, 0), self._folder, tag, value)

    def _damaged(self) -> Unreadable:
        return Unreadable(f"{self._path} is damaged at byte {self._offset}; let only one process write to it")


def _value(fields: dict[int, Any]) -> float | None:
    if _SIMPLE_VALUE in fields:
        return _unpacked("<f", fields[_SIMPLE_VALUE])
    tensor = dict(_fields(fields.get(_TENSOR, b"")))
    if tensor.get(_DTYPE) not in _FLOATS:
        return None
    layout, field = _FLOATS[tensor[_DTYPE]]
    data = tensor.get(_CONTENT) or tensor.get(field, b"")
    return _unpacked(layout, data) if len(data) == struct.calcsize(layout) else None


def _unpacked(layout: str, data: bytes) -> float:
    """The shortest decimal that gives these bytes, so that 0.9 does not come back as 0.89999998 and miss a goal."""
    value: float = struct.unpack(layout, data)[0]
    decimals = (float(f"{value:.{digits}g}") for digits in range(6, 10) if abs(value) < 1e38)
    return next((decimal for decimal in decimals if struct.pack(layout, decimal) == data), value)


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    """Each field's number, with an int for a varint and bytes for the rest."""
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        number, kind = divmod(key, 8)
        amount, at = _varint(message, at) if kind in (0, 2) else ({1: 8, 5: 4}[kind], at)
        yield number, message[at : at + amount] if kind else amount
        at += amount if kind else 0


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while message[at] & 0x80:
        value, shift, at = value | (message[at] & 0x7F) << shift, shift + 7, at + 1
    return value | message[at] << shift, at + 1


def _remainder(byte: int) -> int:
    for _ in range(8):
        byte = byte >> 1 ^ (0x82F63B78 if byte & 1 else 0)
    return byte


_REMAINDERS = [_remainder(byte) for byte in range(256)]


def _checksum(data: bytes) -> int:
    """A masked CRC-32C, which the standard library lacks."""
    crc = 0xFFFFFFFF
    for byte in data:
        crc = _REMAINDERS[(crc ^ byte) & 0xFF] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF
