"""The errors that a user can act on. Each is raised with a `Message`: one line that names the cause."""

from collections.abc import Mapping

from longline.messages import Message


class LonglineError(Exception):
    """The base of every error that Longline raises on purpose."""


class SettingsError(LonglineError):
    """A settings file or an option holds something that cannot be used."""


class InvalidSettingsError(SettingsError):
    """Settings are invalid. `problems` has each fault under its key, such as rules.0.match."""

    def __init__(self, message: Message, problems: Mapping[str, Message]) -> None:
        super().__init__(message)
        self.problems = dict(problems)


class AccountError(LonglineError):
    """An account cannot be created or changed as was asked."""


class SubscriptionError(LonglineError):
    """A reader's subscription cannot be made as was asked."""


class ThrottledError(LonglineError):
    """A client has made too many attempts in too short a time."""


class JobError(LonglineError):
    """A job cannot be started or changed now, or work in progress prevents what was asked."""


class UnknownJobError(JobError):
    """The topic has no job with the given number."""


class UnknownTopicError(LonglineError):
    """No topic has the given name."""


class QueryError(LonglineError):
    """A search exceeds a documented limit."""


class SeedError(LonglineError):
    """A seed could not be fetched."""


class SourceError(LonglineError):
    """A page or file that the owner named cannot be fetched or opened."""


class AddressError(SourceError):
    """The text that a user typed is not a web address."""


class FetchError(LonglineError):
    """A request got no answer, or may not be made."""


class LoginError(LonglineError):
    """A site did not let Longline sign in."""


class PluginError(LonglineError):
    """A plugin raised an error. The message names it."""


class ModelError(LonglineError):
    """The embedding model cannot be fetched, converted or loaded."""


class ModelDownloadError(ModelError):
    """The hub cannot be reached, or refuses. What has been downloaded so far is kept."""


class DeliveryError(LonglineError):
    """A channel did not take a message. The cause never holds the channel's address."""

    def __init__(self, cause: Message, retry_after: float = 0.0, is_for_content: bool = False) -> None:
        super().__init__(cause)
        self.retry_after = retry_after  # seconds for which the service has asked to be left alone
        self.is_for_content = is_for_content  # the service objects to this message, and would take others


class StoreError(LonglineError):
    """The home's data cannot be read or written."""


class OutageError(StoreError):
    """A backend cannot be reached, or cannot answer in full. It may be back soon."""


class ConflictError(OutageError):
    """A transaction was undone, because another one wrote the same rows at the same time."""


class LostLeaseError(OutageError):
    """A fetcher was away for so long that its hosts have gone to others."""


class RefusalError(StoreError):
    """A backend refuses, and will until someone changes a permission, a quota or a setting."""


class LostLockError(StoreError):
    """Another process has taken a lock from this one, which was cut off from the database."""


class DamagedIndexError(StoreError):
    """A damaged index has been set aside. The next use of its topic builds it again."""


class DamagedOriginalError(StoreError):
    """A stored original is cut short, or fails its checksum."""


class UnreadableError(LonglineError):
    """No text can be extracted from the bytes, for example because they are damaged or encrypted."""


class UnsupportedFormatError(UnreadableError):
    """The bytes are in no format that Longline reads."""


class RunawayPatternError(UnreadableError):
    """One of the owner's regular expressions ran past its time limit."""
