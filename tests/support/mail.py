"""Mail for tests: MIME messages, and Outlook's .msg files."""

import struct
from base64 import encodebytes
from itertools import count

DATE = "Tue, 05 Mar 2024 01:30:00 +0800"  # still the 4th in UTC
SECTOR, MINI_SECTOR, CUTOFF = 512, 64, 4096
END, FREE, TABLE = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD

_boundaries = count()


def part(content, kind="text/plain; charset=utf-8", *headers):
    data = content.encode() if isinstance(content, str) else content
    head = "\r\n".join([f"Content-Type: {kind}", "Content-Transfer-Encoding: base64", *headers])
    return f"{head}\r\n\r\n".encode() + encodebytes(data)


def attached(name, content, kind="application/octet-stream"):
    return part(content, kind, f'Content-Disposition: attachment; filename="{name}"')


def forwarded(message):
    return b"Content-Type: message/rfc822\r\n\r\n" + message


def multipart(subtype, *parts):
    line = b"--b%d" % next(_boundaries)
    head = b'Content-Type: multipart/%s;\r\n boundary="%s"\r\n\r\n' % (subtype.encode(), line[2:])
    return head + b"".join(line + b"\r\n" + each + b"\r\n" for each in parts) + line + b"--\r\n"


def eml(subject, body, *attachments, sender="调度室 <desk@port.example>", date=DATE, encoding="utf-8"):
    body = part(body) if isinstance(body, str) else body
    head = f"From: {sender}\r\nTo: Wen Agency <ops@wen.example>\r\nSubject: {subject}\r\nDate: {date}\r\n"
    content = multipart("mixed", body, *attachments) if attachments else body
    return f"{head}MIME-Version: 1.0\r\n".encode(encoding) + content


def storage(properties, header=8, recipients=(), attachments=()):
    """The streams of properties, which are given by their tags: an id and a type, in eight hex digits."""
    numbers = {tag: value for tag, value in properties.items() if isinstance(value, int)}
    table = b"".join(struct.pack("<IIQ", int(tag, 16), 6, value) for tag, value in numbers.items())
    streams = {
        f"__substg1.0_{tag}": value.encode("utf-16-le") if isinstance(value, str) else value
        for tag, value in properties.items()
        if tag not in numbers
    }
    for prefix, children in (("recip", recipients), ("attach", attachments)):
        streams |= {f"__{prefix}_version1.0_#{at:08X}": storage(each) for at, each in enumerate(children)}
    return {"__properties_version1.0": bytes(header) + table, **streams}


def msg(properties, recipients=(), attachments=()):
    return compound(storage(properties, 32, recipients, attachments))


def compound(tree):
    """A compound file. Each value in `tree` is a stream's bytes, or another tree."""
    sectors, table, mini, mini_table, entries = bytearray(), [], bytearray(), [], []

    def put(data, into, chain, size):
        first, length = len(chain), -(-len(data) // size)
        into += data.ljust(length * size, b"\0")
        chain += [*range(first + 1, first + length), END][:length]
        return first if data else END

    def enter(name, value):
        entries.append(entry := {"name": name, "next": FREE, "child": FREE, "start": 0, "size": 0, "kind": 1})
        number = len(entries) - 1
        if isinstance(value, bytes):
            place = (mini, mini_table, MINI_SECTOR) if len(value) < CUTOFF else (sectors, table, SECTOR)
            entry.update(kind=2, start=put(value, *place), size=len(value))
            return number
        for each in value.items():
            child = enter(*each)
            entries[child]["next"], entry["child"] = entry["child"], child
        return number

    def packed(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers) + b"\xff" * (-4 * len(numbers) % SECTOR)

    enter("Root Entry", tree)
    entries[0].update(kind=5, start=put(bytes(mini), sectors, table, SECTOR), size=len(mini))
    mini_start = put(packed(mini_table), sectors, table, SECTOR)
    directory = b"".join(
        struct.pack(
            "<64sHBB3I36xIQ",
            *(each["name"].encode("utf-16-le"), 2 * len(each["name"]) + 2, each["kind"], 1),
            *(FREE, each["next"], each["child"], each["start"], each["size"]),
        )
        for each in entries
    )
    directory_start = put(directory, sectors, table, SECTOR)
    own = range(len(table), len(table) + len(table) // 127 + 1)
    header = struct.pack(
        "<8s16x5H10x8I109I",
        *(bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6),
        *(len(own), directory_start, 0, CUTOFF, mini_start, len(packed(mini_table)) // SECTOR, END, 0),
        *own,
        *[FREE] * (109 - len(own)),
    )
    return header + sectors + packed(table + [TABLE] * len(own))
