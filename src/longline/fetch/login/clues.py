"""Clues in a page to whether its visitor is signed in, was refused, or must pass a human check."""

import re
from collections.abc import Collection

from selectolax.lexbor import LexborHTMLParser

from longline.extract.forms import is_shown, name_of
from longline.fetch.login.forms import LoginForm, login_forms_in
from longline.messages import Message
from longline.model import Response

MAX_MESSAGE_LENGTH = 300  # characters: a page with more of its own to say is a document
MAX_LABEL_LENGTH = 30  # a link with this much text is a headline, not a control
LABEL_START = 20  # characters of a control's text in which the words for logging out are sought

_ONE_TIME_CODE = Message("login-one-time-code", "an SMS or one-time code")
_CAPTCHA = Message("login-captcha", "a CAPTCHA")

# The Chinese words stand alone: 退出长者模式 and 企业注销 log no one out.
_LOGOUT = re.compile(
    r"(?:log|sign)[\s_-]?(?:out|off)\b|\b(?:安全|用户)?(?:退\s*出|注销|登出)(?:登[录陆]|系统|[账帐][号户])?\b",
    re.IGNORECASE,
)
_WELCOME = re.compile(
    r"登[录陆]成功|(?:logged|signed) in successfully|successfully (?:logged|signed) in|login succe",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"(?:用户名?|[账帐][号户]|密码|口令|验证码)[^<>'\"。]{0,12}?(?:错误|不正确|不对|不匹配|有误|不存在|锁定|无效)|登[录陆]失败"
    r"|\b(?:invalid|incorrect|wrong|bad|unrecogni[sz]ed) (?:user|password|credential|login|e-?mail)\w*"
    r"|password (?:is )?(?:incorrect|invalid|wrong)|(?:login|sign-in|authentication) failed"
    r'|account (?:is |has been )?locked|"(?:success|ok)"\s*:\s*false',
    re.IGNORECASE,
)
_CAPTCHA_FIELD = re.compile(
    r"captcha|yzm|yanzheng|(?:v|verif\w*?|valid\w*?|check|rand|img|sec|auth)[_-]?code|验证码", re.IGNORECASE
)
_CAPTCHA_WIDGET = "[class*=captcha i], [id*=captcha i], [src*=captcha i], [class*=geetest], .cf-turnstile"
_CODE_FIELD = re.compile(r"sms|otp|2fa|mfa|code|token", re.IGNORECASE)
_SENT_CODE = re.compile(
    r"短信|手机验证|动态[码口]|\bsms\b|\botp\b|one-time|two-(?:factor|step)|authenticator|text message",
    re.IGNORECASE,
)


class LoginClues:
    """The visible text and controls of a page. Scripts are left out, since they may hold any words."""

    def __init__(self, page: Response) -> None:
        self._source = page.text
        tree = LexborHTMLParser(self._source)
        tree.strip_tags(["script", "style", "template"])
        self.shown = " ".join((tree.body.text() if tree.body else "").split())
        self.has_password_form = tree.css_first("input[type=password i]") is not None
        self.hrefs = [node.attributes["href"] or "" for node in tree.css("a[href]")]
        controls = tree.css("a, button, input[type=submit i], input[type=button i]")
        labels = (
            f"{each.text()[:LABEL_START]} {' '.join(filter(None, each.attributes.values()))}"
            for each in controls
            if len(each.text().strip()) < MAX_LABEL_LENGTH
        )
        self.offers_logout = any(map(_LOGOUT.search, labels))

    @property
    def refusal(self) -> str | None:
        """The site's own words for a failed login. On a nearly empty page, a script's alert counts too."""
        if _WELCOME.search(self.shown):
            return None
        is_bare = len(self.shown) <= MAX_MESSAGE_LENGTH and not (self.has_password_form or self.offers_logout)
        found = _REFUSAL.search(self._source if is_bare else self.shown if self.has_password_form else "")
        return found[0] if found else None


def human_check_in(form: LoginForm, given: Collection[str]) -> Message | None:
    """Return what a form asks for that only a person can give: a CAPTCHA or a one-time code.

    Hidden fields do not count, since many sites hide their CAPTCHA until a login has failed.
    """
    asked = [each for each in form.typed_in if name_of(each) not in given and is_shown(each)]
    described = [" ".join(filter(None, each.attributes.values())) for each in asked]
    if any(map(_CODE_FIELD.search, described)) and _SENT_CODE.search(
        " ".join([*described, form.node.text()])
    ):
        return _ONE_TIME_CODE
    if any(map(_CAPTCHA_FIELD.search, described)) or any(map(is_shown, form.node.css(_CAPTCHA_WIDGET))):
        return _CAPTCHA
    return None


def next_human_check(page: Response) -> Message | None:
    """Return the CAPTCHA or one-time code that the page after the password asks for, if any."""
    for form in login_forms_in(page):
        if human_check := human_check_in(form, ()):
            return human_check
        if _SENT_CODE.search(page.text) and any(_CODE_FIELD.search(name_of(each)) for each in form.typed_in):
            return _ONE_TIME_CODE
    return None
