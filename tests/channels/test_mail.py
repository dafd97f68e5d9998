import traceback

import pytest

from longline.channels.channel import open_channel
from longline.channels.notification import Item, Notification
from longline.errors import DeliveryError
from tests.support.receivers import MailReceiver

LINK = "https://port.example/notices?id=7&from=" + "x" * 1200
NEWS = Notification("n1", "封航 news", [Item("i1", "<b>a</b> < b & x@y.com", LINK, [".", "From here"])])


def failure(address):
    with pytest.raises(DeliveryError) as caught:
        open_channel(address).send(NEWS)
    shown = "".join(traceback.format_exception(caught.value))
    assert "hunter2" not in shown and "agency.example" not in shown
    return str(caught.value)


def test_a_mail_is_plain_text_and_a_repeat_has_the_same_id():
    with MailReceiver() as server:
        channel = open_channel(f"{server.address}&format=html&+X-Team=berths")
        for each in (NEWS, NEWS, NEWS._replace(id="n2\r\nBcc: x@evil.example")):
            assert channel.send(each) is None
    first, repeat, other = server.messages
    assert (first["Subject"], first["To"], first["X-Team"]) == ("封航 news", "desk@agency.example", "berths")
    assert first.get_content_type() == "text/plain"
    assert first.get_content().splitlines() == ["• <b>a</b> < b & x@y.com", "  .", "  From here", f"  {LINK}"]
    assert first["Message-ID"] == repeat["Message-ID"] != other["Message-ID"]
    assert channel.fits(NEWS._replace(items=NEWS.items * 300))


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("a\r\nBcc: x@evil.example\r\n\r\nbody", "a Bcc: x@evil.example body"),
        ("=?utf-8?q?a=0D=0ABcc:_x?=", "= ?utf-8?q?a=0D=0ABcc:_x?="),
        ("青屿港区 reopens, " * 20 + "\u202eend", "青屿港区 reopens, " * 20 + "end"),
    ],
)
def test_a_title_is_only_ever_a_subject(title, subject):
    with MailReceiver() as server:
        open_channel(server.address).send(NEWS._replace(title=title))
    [mail] = server.messages
    assert (mail["Subject"], mail["Bcc"], server.recipients) == (subject, None, [["desk@agency.example"]])


@pytest.mark.parametrize("mode", ["starttls", "ssl"])
def test_it_logs_in_over_verified_tls(authority, monkeypatch, mode):
    with MailReceiver(authority, ("news", "hunter2/@"), implicit_tls=mode == "ssl") as server:
        address = server.address.replace("mailto://", "mailtos://news:hunter2%2F%40@") + f"&mode={mode}"
        open_channel(address).send(NEWS)
        assert "535" in (told := failure(address.replace("%2F", ""))) and "authorisation code" in told
        monkeypatch.delenv("SSL_CERT_FILE")
        assert "certificate cannot be verified" in failure(address)
        open_channel(f"{address}&verify=no").send(NEWS)
    assert len(server.messages) == 2


def test_a_refused_recipient_does_not_make_the_others_get_it_again(caplog):
    with MailReceiver() as server:
        channel = open_channel(
            f"{server.address},gone@agency.example&cc=cc@agency.example&bcc=bcc@agency.example"
        )
        server.refused["gone@agency.example"] = "550 <gone@agency.example>: no such user"
        warning = channel.send(NEWS)
    assert server.recipients == [["desk@agency.example", "cc@agency.example", "bcc@agency.example"]]
    assert "bcc@" not in server.messages[0].as_string()
    assert "recipient 2" in warning and "550" in warning and "no such user" in warning
    assert "agency.example" not in warning and warning in caplog.text


def test_a_mail_that_nobody_got_raises_the_servers_reply():
    with MailReceiver() as server:
        server.reply = "451 try later"
        assert failure(server.address) == "the mail server answered 451 “try later”"
        server.refused["desk@agency.example"] = "550 desk@agency.example is unknown"
        assert "recipient 1, the mail server answered 550" in failure(server.address)
        assert "does not offer STARTTLS" in failure(
            server.address.replace("mailto://", "mailtos://me:hunter2@")
        )
        assert "TLS handshake failed" in failure(f"{server.address}&mode=ssl")
    assert "connection refused" in failure(server.address)
    assert not server.messages


def test_a_server_that_never_greets_is_not_waited_for(hook):
    assert "within 0.2 s" in failure(f"mailto://127.0.0.1:{hook.port}?from=a@agency.example&rto=0.2")
