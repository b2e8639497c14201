"""Refuses an ONNX graph that names files to take weights from, which ONNX Runtime would read.

The parse-only install has no `onnx`, so this walks the protobuf itself, and copies no weights.
"""

from collections.abc import Iterator

# By message of onnx.proto: the numbers of the fields that can lead to a tensor, and their messages.
_HOLDS = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
_EXTERNAL_DATA, _DATA_LOCATION = 13, 14  # of a tensor
_VARINT, _SIZED, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}  # protobuf's wire types
_LARGEST_KEY = (1 << 32) - 1  # a larger one would wrap round to another field


def refuse_external_data(graph: bytes) -> None:
    waiting = [("model", memoryview(graph))]
    while waiting:
        kind, message = waiting.pop()
        for field, value in _fields(message):
            is_elsewhere = field == _EXTERNAL_DATA or (field == _DATA_LOCATION and value != 0)
            if kind == "tensor" and is_elsewhere:
                raise ValueError("its graph would read weights from another file")
            if field in _HOLDS[kind] and isinstance(value, memoryview):
                waiting.append((_HOLDS[kind][field], value))


def _fields(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    position = 0
    while position < len(message):
        key, position = _varint(message, position)
        field, wire = divmod(key, 8)
        if key > _LARGEST_KEY or wire not in (_VARINT, _SIZED, *_FIXED_BYTES):
            raise ValueError("its graph is not ONNX")
        if wire in _FIXED_BYTES:
            position += _FIXED_BYTES[wire]
            continue
        number, position = _varint(message, position)
        if wire == _VARINT:
            yield field, number
        else:
            yield field, message[position : position + number]
            position += number


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    """Its value, and where the next thing starts."""
    value = 0
    for i, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << (7 * i)
        if byte < 0x80:
            return value, start + i + 1
    raise ValueError("its graph is not ONNX")
