"""A topic's settings. docs/settings.md describes each key."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    model_validator,
)

from longline.messages import Message
from longline.settings.lists import Recipe
from longline.settings.logins import Login
from longline.settings.rules import Rule
from longline.settings.section import Section
from longline.settings.sources import DatabaseSettings, FileSettings
from longline.settings.subscriptions import SubscriptionSettings
from longline.settings.values import (
    Choice,
    Duration,
    Listed,
    Patterns,
    TimeOfDay,
    UniquelyNamed,
    WebAddress,
    WebAddresses,
    Words,
    as_list,
    holds_no_word,
)

DEFAULT_DEPTH = 10

_WEIGHT = re.compile(r"(.*?)\s*[\^＾]\s*(.*)")


class Keyword(NamedTuple):
    """One of a topic's keywords, with its weight."""

    text: str
    weight: float

    @classmethod
    def parse(cls, written: str) -> "Keyword":
        """Read "word" or "word^2". Raise ValueError if it has no word or a bad weight."""
        weighted = _WEIGHT.fullmatch(written)
        text, weight = weighted.groups() if weighted else (written, "1")
        if not re.fullmatch(r"\d*\.?\d+", weight) or float(weight) == 0:
            raise ValueError(
                Message(
                    "setting-keyword-weight",
                    "the weight in {given!r} must be a number above 0, as in '{keyword}^2'",
                    given=written,
                    keyword=text,
                )
            )
        if not any(map(str.isalnum, text)):
            raise ValueError(holds_no_word(written))
        return cls(text, float(weight))


def _check_keywords(keywords: list[str]) -> list[str]:
    for keyword in keywords:
        Keyword.parse(keyword)
    return keywords


def _plain_model(name: Any) -> Any:
    return re.sub(r"^tf.?idf$", "tf-idf", name.strip().lower()) if isinstance(name, str) else name


def _plain_domains(entries: Any) -> Any:
    """Strip the "*." from *.ads.example, since a plain host name covers its subdomains here."""
    listed = as_list(entries)
    return [str(entry).strip().removeprefix("*.") for entry in listed] if isinstance(listed, list) else listed


def _check_proxy(proxy: str) -> str:
    if proxy and not re.fullmatch(r"(?:https?|socks4a?|socks5h?)://[^/\s]+/?", proxy):
        raise ValueError(
            Message(
                "setting-proxy",
                "write it as http://host:port, socks5://host:port or http://user:password@host:port",
            )
        )
    return proxy


def _check_webhook(url: str) -> str:
    if not url.startswith(("http://", "https://", "${")):
        raise ValueError(
            Message("setting-webhook", "it is a web address that starts with http:// or https://")
        )
    return url


def _check_header(value: str) -> str:
    if not (value.strip() and value.isascii() and value.isprintable()):
        raise ValueError(
            Message("setting-header-value", "it is sent as an HTTP header, so write one line of ASCII")
        )
    return value


Header = Annotated[str, AfterValidator(_check_header)]
Weight = Annotated[float, Field(ge=0, le=1000)]
Strategy = Literal["best-first", "breadth-first", "depth-first"]


class CrawlSettings(Section):
    """The [crawl] table: which URLs are fetched, how politely, and over what connection."""

    scope: Annotated[Literal["sites", "web"], Choice] = "sites"
    strategy: Annotated[Strategy, Choice] = "best-first"
    depth: int | None = Field(None, ge=0)  # None: DEFAULT_DEPTH, with the pages of one list at one depth
    max_pages: int = Field(100_000, ge=1, le=10**12)
    delay: float = Field(1.0, ge=0)
    connections: int = Field(2, ge=1, le=256)
    max_hosts: int = Field(256, ge=1, le=4096)
    include: Patterns = []
    exclude: Patterns = []
    allow_networks: Annotated[list[IPvAnyNetwork], Listed] = []
    timeout: float = Field(30.0, gt=0)
    max_bytes: int = Field(256 * 2**20, ge=1)
    max_redirects: int = Field(10, ge=0, le=100)
    max_browser_pages: int = Field(300, ge=0)
    explore_signed_in: bool = False
    mass_removal: bool = False
    user_agent: Header | None = None
    accept_language: Header = "zh-CN,zh;q=0.9,en;q=0.8"
    proxy: Annotated[str, AfterValidator(_check_proxy)] | None = Field(None, repr=False)
    ca_files: dict[WebAddress, str] = {}
    legacy_tls: WebAddresses = []


class FreshnessSettings(Section):
    """The [freshness] table: how often pages are fetched again, and whether old versions are kept."""

    min_interval: Duration = 15 * 60.0
    list_interval: Duration = 3600.0
    max_interval: Duration = 90 * 86400.0
    archive: bool = False

    @model_validator(mode="after")
    def _bounds_are_in_order(self) -> Self:
        if "min_interval" in self.model_fields_set and self.min_interval > self.max_interval:
            raise ValueError(
                Message("setting-intervals-reversed", "min_interval is longer than max_interval")
            )
        return self


class ScheduleSettings(Section):
    """The [schedule] table: the crawls and syncs that `serve` starts by itself."""

    watch: bool = False
    crawl_every: Annotated[Duration, Field(ge=60)] | None = None
    sync_every: Annotated[Duration, Field(ge=1)] | None = None
    at: TimeOfDay | None = None


class AlertSettings(Section):
    """The [alerts] table: when and where the owner is told of a site that keeps failing."""

    after: int = Field(3, ge=1)
    webhook: Annotated[str, AfterValidator(_check_webhook)] | None = Field(None, repr=False)
    format: Annotated[Literal["json", "wecom", "dingtalk"], Choice] = "json"


class PluginSettings(BaseModel):
    """One plugin's table. Any key but `enabled` is the plugin's own option."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    enabled: bool = Field(True, validation_alias=AliasChoices("enabled", "Enabled", "ENABLED"))


class TagWeights(Section):
    """How many times a word counts in each part of a page. In the body it counts once."""

    title: Weight = 4.0
    meta: Weight = 2.0
    headings: Weight = 2.0
    emphasis: Weight = 1.0


class FocusSettings(Section):
    """The [focus] table: which pages are on topic, and which links are worth following."""

    threshold: float = Field(0.08, ge=0, le=1)
    link_threshold: float = Field(0.0001, ge=0, le=1)
    tunnel: int = Field(3, ge=0, le=1000)
    learn: bool = True
    blacklist: Annotated[Patterns, BeforeValidator(_plain_domains)] = []
    keep: Patterns = []
    store_off_topic: bool = True
    show_unkept: bool = True
    weights: TagWeights = TagWeights()


class RankingSettings(Section):
    """The [ranking] table: the scoring model, and the weight of each field and signal."""

    model: Annotated[Literal["bm25", "tf-idf"], BeforeValidator(_plain_model)] = "bm25"
    title: Weight = 1.3
    keywords: Weight = 0.2
    description: Weight = 0.2
    headings: Weight = 0.2
    anchor: Weight = 0.3
    body: Weight = 1.0
    rest: Weight = 0.1
    pagerank: Weight = 0.15
    topic: Weight = 0.3
    freshness: Weight = 0.05
    meaning: Weight = 1.0


class MeaningSettings(Section):
    """The [meaning] table: the topic's use of the home's embedding model."""

    enabled: bool = True
    chunks: int = Field(16, ge=4, le=10_000)


WOULD_PUBLISH = Message(
    "setting-would-publish",
    "public = true would show anyone the pages behind its logins; if you mean that, set "
    "publish_signed_in = true as well, which is the tick box under Public in the console",
)


class TopicSettings(Section):
    """The settings in one topic's file."""

    title: str = ""
    seeds: WebAddresses = []
    keywords: Annotated[Words, AfterValidator(_check_keywords)] = []
    dictionary: Words = []
    synonyms: Annotated[list[Annotated[Words, Field(min_length=2)]], Listed] = []
    stop_words: Words = []
    categories: dict[str, Words] = {}
    rules: list[Rule] = []
    lists: list[Recipe] = []
    logins: list[Login] = []
    plugins: dict[str, PluginSettings] = {}
    databases: Annotated[list[DatabaseSettings], UniquelyNamed] = []
    subscriptions: Annotated[list[SubscriptionSettings], UniquelyNamed] = []
    files: FileSettings = FileSettings()
    public: bool = False
    publish_signed_in: bool = False
    crawl: CrawlSettings = CrawlSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    freshness: FreshnessSettings = FreshnessSettings()
    alerts: AlertSettings = AlertSettings()
    focus: FocusSettings = FocusSettings()
    meaning: MeaningSettings = MeaningSettings()
    ranking: RankingSettings = RankingSettings()

    @model_validator(mode="after")
    def _publishes_knowingly(self) -> Self:
        if self.public and self.logins and not self.publish_signed_in:
            raise ValueError(WOULD_PUBLISH)
        return self

    @property
    def start_urls(self) -> list[str]:
        """The addresses that the owner has named for crawling: the seeds, and the lists."""
        return [*self.seeds, *(recipe.address for recipe in self.lists)]

    @property
    def weighted_keywords(self) -> list[Keyword]:
        return [Keyword.parse(keyword) for keyword in self.keywords]

    @property
    def named_files(self) -> list[str]:
        """The certificate and cookie files that fetching needs, as written: relative to the home."""
        return [*self.crawl.ca_files.values(), *(login.cookies for login in self.logins if login.cookies)]
