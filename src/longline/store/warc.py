"""A response as one gzip member of a WARC file, so that it can be read alone by its offset."""

from datetime import UTC, datetime
from http.client import responses
from io import BytesIO

from isal import igzip
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from longline.model import Response


def to_record(response: Response) -> bytes:
    headers = [*response.headers, ("Content-Length", str(len(response.body)))]
    status = f"{response.status} {responses.get(response.status, 'OK')}"
    moment = datetime.fromtimestamp(response.fetched_at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    output = BytesIO()
    writer = WARCWriter(output, gzip=False)
    record = writer.create_warc_record(
        response.url,
        "response",
        payload=BytesIO(response.body),
        length=len(response.body),
        http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
        warc_headers_dict={"WARC-Date": moment},
    )
    writer.write_record(record)
    # warcio's own gzip is fixed at level 9, sixteen times slower.
    return igzip.compress(output.getvalue(), compresslevel=2)


def from_record(member: bytes) -> Response:
    record = ArcWarcRecordLoader().parse_record_stream(BytesIO(igzip.decompress(member)), known_format="warc")
    return Response(
        url=record.rec_headers["WARC-Target-URI"],
        status=int(record.http_headers.get_statuscode()),
        headers=tuple(header for header in record.http_headers.headers if header[0] != "Content-Length"),
        body=record.raw_stream.read(),
        fetched_at=datetime.fromisoformat(record.rec_headers["WARC-Date"]).timestamp(),
    )
