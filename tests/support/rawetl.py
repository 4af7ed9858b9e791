"""Looks inside an ETL file without Kymo's reader, through the outside validator's parser."""

import importlib.machinery
import importlib.util
import struct

SWITCH, READY, STACK = 0x0524, 0x0532, 0x1820
TRACELOGGING_FORMATS = {4: "B", 6: "H", 8: "I", 9: "q", 10: "Q", 12: "d"}


def load_checker(path):
    loader = importlib.machinery.SourceFileLoader("etlcheck", str(path))
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader("etlcheck", loader))
    loader.exec_module(module)
    return module


def records(checker, path):
    """Yields each record, and its bytes with the header, in file order."""
    data, offset = path.read_bytes(), 0
    while offset < len(data):
        buffer = checker.read_buffer(data, offset)
        content = checker.buffer_content(data, buffer)
        for position, record in checker.records(buffer, content):
            yield record, content[position - 72 :][: record.size]
        offset += buffer.size


class Bytes:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, layout):
        (value,) = struct.unpack_from("<" + layout, self.data, self.at)
        self.at += struct.calcsize(layout)
        return value

    def text(self):
        return self.take(f"{self.data.index(0, self.at) - self.at + 1}s")[:-1].decode()


def read_field(schema):
    name, in_type = schema.text(), schema.take("B")
    out_type = schema.take("B") if in_type & 0x80 else 0
    members = [read_field(schema) for _ in range(out_type)] if in_type & 0x1F == 24 else None
    return name, in_type, members


def read_values(fields, payload):
    def one(in_type, members):
        if members:
            return read_values(members, payload)
        return payload.text() if in_type == 2 else payload.take(TRACELOGGING_FORMATS[in_type])

    return {
        name: [one(in_type & 0x1F, members) for _ in range(payload.take("H"))]
        if in_type & 0x40
        else one(in_type & 0x1F, members)
        for name, in_type, members in fields
    }


def decode_tracelogging(record, raw):
    """Returns the provider, the event's name and its fields, from the record's own schema."""
    items, at, has_more = {}, 80, True
    while has_more:
        size, kind, has_more, length = struct.unpack_from("<4H", raw, at)
        items[kind] = Bytes(raw[at + 8 : at + 8 + length])
        assert items[kind].take("H") == length
        at += size
    schema, payload, fields = items[11], Bytes(record.payload), []
    assert schema.take("B") == 0
    name = schema.text()
    while schema.at < len(schema.data):
        fields.append(read_field(schema))
    values = read_values(fields, payload)
    assert payload.at == len(payload.data), f"{name} has bytes that its schema does not describe"
    return items[12].text(), name, values
