"""Archives that a crawl meets: their members become documents, judged like any page."""

from pathlib import Path
from tempfile import TemporaryDirectory

from longline.jobs.add.archives import Unpacker
from longline.jobs.add.intake import Intake
from longline.jobs.add.parcels import Parcel
from longline.jobs.add.shelf import Shelf
from longline.jobs.reading import Reader, Reading, seconds_to_read
from longline.jobs.workers import Workers
from longline.model import Decision, Outcome
from longline.runtime import Topic


async def unpack(topic: Topic, archive: Parcel, workers: Workers[Reader]) -> Decision:
    """Store the members, and give the archive's own outcome."""

    async def read(member: Parcel) -> list[Reading]:
        return await workers.run(seconds_to_read(member.size), Reader.read_member, member)

    intake = Intake([Shelf(topic, is_added=False)], read, topic.processes)
    with TemporaryDirectory(prefix="longline-", ignore_cleanup_errors=True) as scratch:
        # A WARC file from the web could put any words under any address.
        unpacker = Unpacker(archive, topic.settings.files, Path(scratch), trust_addresses=False)
        await intake.take(archive.url, lambda _: unpacker.items(), None, is_container=True)
    await intake.commit()
    summary = intake.summary
    if cause := dict(summary.failures).get(archive.url):
        return Decision(Outcome.UNREADABLE, cause)
    return Decision(
        Outcome.UNPACKED,
        f"it is an archive; {summary.handled - len(summary.failures):,} of {summary.handled:,} members were read",
    )
