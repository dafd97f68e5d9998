"""What the two ways into HDFS share: the calls to a NameNode, and the kinds of failure."""

from typing import NamedTuple, Protocol

from longline.messages import Message

FILE_MODE = 0o640  # pages may come from behind a login; the group is that of the folder
NAMENODE_PATIENCE = 3  # times a DataNode's, since no other copy can answer in its place
SLOWEST_BYTES_PER_SECOND = 2**20  # by which a time limit grows with the size of a transfer

# The ends of the names of Hadoop's exceptions.
_LASTING = (
    "AccessControlException",
    "AuthenticationException",
    "AuthorizationException",
    "IllegalArgumentException",
    "InvalidPathException",
    "InvalidToken",
    "MaxDirectoryItemsExceededException",
    "ParentNotDirectoryException",
    "PathComponentTooLongException",
    "QuotaByStorageTypeExceededException",
    "QuotaExceededException",
    "SecurityException",
    "UnsupportedOperationException",
)
_OF_THE_NAMENODE = ("RetriableException", "SafeModeException", "StandbyException")


class HdfsError(Exception):
    """A call to HDFS failed."""


class RefusedError(HdfsError):
    """HDFS will give the same answer until someone changes a permission, a quota or a setting."""


class NameNodeError(HdfsError):
    """The NameNode cannot serve now. Another may, or this one later."""


class TransferError(HdfsError):
    """A file's bytes did not get through. Other DataNodes may take or give them."""


def failure_of(exception: str, text: str, otherwise: type[HdfsError]) -> Exception:
    """Return the error for one of Hadoop's exceptions, which is named by its class."""
    cause = text.strip().partition("\n")[0] or exception  # a stack trace follows
    if exception.endswith("FileNotFoundException"):
        return FileNotFoundError(cause)
    if exception.endswith(_LASTING):
        return RefusedError(cause)
    return NameNodeError(cause) if exception.endswith(_OF_THE_NAMENODE) else otherwise(cause)


class Entry(NamedTuple):
    """A file or folder."""

    size: int
    copies: int
    is_folder: bool


class NameNode(Protocol):
    """HDFS through one NameNode. Each call is tried once, for a limited time.

    A call raises an HdfsError, or FileNotFoundError if HDFS itself says so.
    """

    def entry(self, path: str) -> Entry:
        """Describe one file."""

    def entries(self, folder: str) -> dict[str, Entry]:
        """Describe what a folder holds, by name."""

    def read(self, path: str, start: int, length: int) -> bytes:
        """Return a range of a file's bytes, or whatever came in its place."""

    def write(self, path: str, data: bytes, copies: int | None) -> None:
        """Make a new file, and any folders above it. Without `copies`, it has as many as the cluster's usual."""

    def set_copies(self, path: str, copies: int) -> None:
        """Have HDFS bring a file to this many copies, in its own time."""

    def rename(self, path: str, target: str) -> None:
        """Rename a file in one step, in place of any that has that name."""

    def delete(self, path: str) -> None:
        """Delete a file, if it is there."""

    def troubles(self, scratch: str) -> Message | None:
        """Say which DataNodes do not answer, if any. A file may be left at the path `scratch`."""
