"""Originals on S3, or whatever else fsspec reaches."""

import errno
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from fsspec.core import url_to_fs

from longline.errors import SettingsError
from longline.messages import Message, about
from longline.settings.backends import without_password
from longline.store.originals import Location, of_full_length, refusal, try_out, unreachable

_S3_CONFIG = {
    # botocore's own defaults would keep a caller waiting for minutes.
    "connect_timeout": 5,
    "retries": {"max_attempts": 2},
    # Many stores refuse the checksums that only Amazon's asks for. Each record has gzip's own.
    "request_checksum_calculation": "when_required",
    "response_checksum_validation": "when_required",
}
_PASSING_STATUSES = (408, 409, 429)  # besides the 5xx, apart from these two:
_LASTING_STATUSES = (501, 507)
_PASSING_CODES = ("RequestTimeout", "IncompleteBody", "ExpiredToken")  # with 400; botocore renews a token
_LASTING_ERRNOS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.ENOTDIR)
_LASTING_CLIENT_ERRORS = ("NoCredentialsError", "PartialCredentialsError", "ParamValidationError")


class RemoteOriginals:
    """One topic's segments on a file system that fsspec reaches."""

    def __init__(self, url: str, options: Mapping[str, Any], key: str) -> None:
        self._url = url
        self._is_s3 = url.startswith("s3")
        try:
            if self._is_s3:
                options = {**options, "config_kwargs": _S3_CONFIG | options.get("config_kwargs", {})}
            # Other processes write here too, so a listing is never remembered.
            self._files, self._root = url_to_fs(url, **{**options, "use_listings_cache": False})
        except (ImportError, ValueError, TypeError, OSError) as error:
            raise SettingsError(about("backends.originals", error)) from None
        self._folder = f"{self._root.rstrip('/')}/{key}"
        self._has_folder = False

    def put(self, segment: str, data: bytes) -> None:
        if not self._has_folder:
            self._prepare_folder()
            self._has_folder = True
        with self._translating_errors():
            self._files.pipe_file(f"{self._folder}/{segment}", data)

    def _prepare_folder(self) -> None:
        """Make the topic's folder, or on S3 check that the bucket exists.

        S3 has no folders. Making one, or on some servers just writing, would create a mistyped bucket.
        """
        if self._is_s3:
            self.sizes()
        else:
            with self._translating_errors():
                self._files.makedirs(self._folder, exist_ok=True)

    def read(self, location: Location) -> bytes:
        path, end = f"{self._folder}/{location.segment}", location.start + location.length
        with self._translating_errors():
            try:
                data = bytes(self._files.cat_file(path, start=location.start, end=end))
            except OSError as error:
                if _s3_answer(error)[0] != 416:
                    raise
                data = b""  # the range begins beyond the segment's end
        return of_full_length(data, location)

    def sizes(self) -> dict[str, int]:
        with suppress(FileNotFoundError), self._translating_errors():
            listed = self._files.ls(self._folder, detail=True)
            return {
                each["name"].rpartition("/")[2]: each["size"] for each in listed if each["type"] == "file"
            }
        return {}

    def delete(self, segment: str) -> None:
        with suppress(FileNotFoundError), self._translating_errors():
            self._files.rm_file(f"{self._folder}/{segment}")

    def check(self) -> None:
        try_out(self)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each file system has its own kinds
            status, code = _s3_answer(error)
            if code == "NoSuchBucket":
                raise SettingsError(
                    Message(
                        "originals-no-bucket",
                        "the originals at {url}: there is no such bucket",
                        url=without_password(self._url),
                    )
                ) from None
            if isinstance(error, FileNotFoundError) and status in (None, 404):
                raise
            cause = about(code, getattr(error, "strerror", None) or error) if code else error
            raise (refusal if _will_last(error) else unreachable)(self._url, cause) from error


def _s3_answer(error: Exception) -> tuple[int | None, str | None]:
    """Return the status and the code with which S3 answered, if the error comes of an answer."""
    answer = getattr(error.__cause__, "response", None)
    if not isinstance(answer, dict):
        return None, None
    return answer.get("ResponseMetadata", {}).get("HTTPStatusCode"), answer.get("Error", {}).get("Code")


def _will_last(error: Exception) -> bool:
    """Return whether trying again is of no use until someone changes a setting or a permission."""
    status, code = _s3_answer(error)
    if status:
        is_our_fault = status < 500 and status not in _PASSING_STATUSES and code not in _PASSING_CODES
        return is_our_fault or status in _LASTING_STATUSES
    return (
        isinstance(error, PermissionError | TypeError)  # the second, for an option that the client lacks
        or getattr(error, "errno", None) in _LASTING_ERRNOS
        or type(error).__name__ in _LASTING_CLIENT_ERRORS
    )
