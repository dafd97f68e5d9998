"""Sending a notification as one plain-text mail.

Apprise reads the address, and knows the servers of the common providers. Its own sending is not used: it makes up
a new Message-ID each time, and after one refused recipient reports a failure although the others have the mail.
"""

import hashlib
import smtplib
import ssl
from contextlib import closing, suppress
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formataddr, formatdate
from typing import Any

from longline.channels import failures, text
from longline.channels.address import Address
from longline.channels.notification import Notification
from longline.errors import DeliveryError, SettingsError
from longline.fetch.tls import new_context
from longline.logs import get_logger
from longline.messages import Message, joined

MAX_BYTES = 500_000

log = get_logger(__name__)


class Mail:
    service = "Email"
    pause_seconds = 2.0  # Exchange Online takes 30 a minute

    def __init__(self, address: Address) -> None:
        self._address = address
        self._account = account = address.plugin()
        if account.invalid_targets or not account.targets:
            raise SettingsError(Message("mail-bad-recipient", "one of the recipients is not a mail address"))
        if account.pgp_mode != "no":
            raise SettingsError(Message("mail-no-pgp", "mail cannot be signed or encrypted with PGP"))
        self._to = [mailbox for _, mailbox in account.targets]
        self._recipients = list(dict.fromkeys([*self._to, *sorted(account.cc), *sorted(account.bcc)]))

    def fits(self, notification: Notification) -> bool:
        return len(f"{notification.title}{text.body_of(notification)}".encode()) <= MAX_BYTES

    def send(self, notification: Notification) -> Message | None:
        try:
            refused = self._submit(self._compose(notification))
        except smtplib.SMTPRecipientsRefused as error:
            raise DeliveryError(self._refusals(error.recipients)) from None
        except smtplib.SMTPAuthenticationError as error:
            advice = Message(
                "mail-login-refused",
                "check the user and the password; many providers want an app password or authorisation code",
            )
            raise DeliveryError(joined([self._reply(error.smtp_code, error.smtp_error), advice])) from None
        except smtplib.SMTPResponseException as error:
            raise DeliveryError(self._reply(error.smtp_code, error.smtp_error)) from None
        except smtplib.SMTPNotSupportedError:
            raise DeliveryError(
                Message(
                    "mail-not-offered",
                    "the mail server does not offer STARTTLS or a login here; check the port, and mailto:// or mailtos://",
                )
            ) from None
        except OSError as error:
            raise failures.from_exception(error, self._account.socket_read_timeout) from None
        if not refused:
            return None
        warning = Message(
            "mail-partly-sent",
            "the mail went to the other recipients only: {cause}",
            cause=self._refusals(refused),
        )
        log.warning("%s", warning)
        return warning

    def _compose(self, notification: Notification) -> bytes:
        account = self._account
        name, sender = account.from_addr
        digest = hashlib.sha256(notification.id.encode()).hexdigest()[:32]
        headers: dict[str, Any] = {
            "Subject": Header(text.for_subject(notification.title), "utf-8", header_name="Subject"),
            "From": formataddr((name or "", sender)),
            "To": ", ".join(self._to),
            "Cc": ", ".join(sorted(account.cc - account.bcc)),
            "Reply-To": ", ".join(sorted(account.reply_to)),
            "Date": formatdate(localtime=True),
            "Message-ID": f"<{digest}@{sender.rpartition('@')[2]}>",
            "Auto-Submitted": "auto-generated",  # so that nobody's out-of-office answers it
        }
        mail = MIMEText(text.body_of(notification), "plain", "utf-8")
        for key, value in [*headers.items(), *account.headers.items()]:
            if value and key not in mail:
                mail[key] = value
        return mail.as_bytes(policy=mail.policy.clone(linesep="\r\n"))

    def _submit(self, mail: bytes) -> dict[str, tuple[int, bytes]]:
        """Hand the mail over once, for all its recipients. Return the replies for those that were refused."""
        account, tls = self._account, new_context()
        if not account.verify_certificate:
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        host, port, seconds = account.smtp_host.strip("[]"), account.port, account.socket_read_timeout
        with closing(
            smtplib.SMTP_SSL(host, port, timeout=seconds, context=tls)
            if account.secure_mode == "ssl"
            else smtplib.SMTP(host, port, timeout=seconds)
        ) as server:
            if account.secure_mode == "starttls":
                server.starttls(context=tls)
            if account.user and account.password:
                server.login(account.user, account.password)
            refused = server.sendmail(account.from_addr[1], self._recipients, mail)
            with suppress(OSError):  # the server has the mail, however it says goodbye
                server.quit()
        return refused

    def _refusals(self, refused: dict[str, tuple[int, bytes]]) -> Message:
        return joined(
            Message(
                "mail-recipient-refused",
                "for recipient {number}, {reply}",
                number=self._recipients.index(mailbox) + 1,
                reply=self._reply(*reply),
            )
            for mailbox, reply in refused.items()
        )

    def _reply(self, code: int, words: bytes | str) -> Message:
        said = words.decode(errors="replace") if isinstance(words, bytes) else words
        return Message(
            "mail-reply",
            "the mail server answered {code} “{text}”",
            code=code,
            text=self._address.masked(said),
        )
