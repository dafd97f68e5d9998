"""Every message has a code, and exists in both languages."""

import ast
import copy
import json
import pickle
from collections import defaultdict
from string import Formatter

import pytest

from longline import errors
from longline.messages import Message, about, joined, pack, plural, unpack
from longline.messages.catalogues import ENGLISH, FOLDER, templates
from longline.store.migrations.sentences import message_from
from longline.text.han import has_han
from tests.support.catalogues import messages_in_source

SOURCE = {path: ast.parse(path.read_text("utf-8")) for path in FOLDER.parent.rglob("*.py")}


def blanks(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def calls(*names):
    for path, tree in SOURCE.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in names:
                yield path.relative_to(FOLDER.parent), node


def test_the_catalogue_has_each_message_as_the_source_words_it():
    wordings = defaultdict(set)
    for code, english, _ in messages_in_source():
        wordings[code].add((english,) if isinstance(english, str) else tuple(english))
    assert {code: {forms} for code, forms in templates(ENGLISH).items()} == wordings, "run `make messages`"


def test_each_has_chinese_with_the_same_blanks():
    chinese = templates("zh")
    assert templates(ENGLISH).keys() - chinese.keys() == set()
    for code, (*_, english) in templates(ENGLISH).items():
        words = "".join(words for words, *_ in Formatter().parse(english))
        assert blanks(chinese[code][0]) == blanks(english), code
        assert has_han(chinese[code][0]) or len(words.split()) < 3, code


def test_each_is_written_so_that_babel_finds_it_and_is_given_its_blanks():
    checked = [(path, call) for path, call in calls("Message", "plural") if call.keywords or call.args]
    for path, call in checked:
        if all(keyword.arg for keyword in call.keywords):  # else it is made from stored data
            assert all(isinstance(each, ast.Constant) for each in call.args), f"{path}:{call.lineno}"
            given = {keyword.arg for keyword in call.keywords}
            assert all(blanks(each.value) <= given for each in call.args[1:]), f"{path}:{call.lineno}"
    assert len(checked) >= len(templates(ENGLISH))


def test_no_error_is_raised_with_a_plain_sentence():
    classes = [node for tree in SOURCE.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    ours = {name for name in vars(errors) if name.endswith("Error")}
    ours |= {node.name for node in classes if any(getattr(base, "id", None) in ours for base in node.bases)}
    plain = [
        f"{path}:{call.lineno}"
        for path, call in calls(*ours, "HTTPException", "TaskError")
        for each in call.args
        if path.parts[0] != "cli" and is_plain_text(each)
    ]
    assert plain == []


def is_plain_text(node):
    if isinstance(node, ast.IfExp):
        return is_plain_text(node.body) or is_plain_text(node.orelse)
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", None) == "str" or getattr(node.func, "attr", None) in (
            "join",
            "format",
        )
    return isinstance(node, ast.JoinedStr | ast.BinOp) or isinstance(getattr(node, "value", None), str)


def sample(code):
    """A message with that code, and a made-up value for each blank."""
    *_, template = templates(ENGLISH)[code]
    numeric = {name for _, name, form, _ in Formatter().parse(template) if form or name == "count"}
    return Message(
        code, template, **{name: 1200 if name in numeric else f"<{name}>" for name in blanks(template)}
    )


def test_each_is_stored_and_pickled_whole_and_renders_in_chinese():
    for code in templates(ENGLISH):
        nested = about("page", errors.SourceError(message := sample(code)))
        for again in (unpack(json.loads(json.dumps(pack(nested)))), pickle.loads(pickle.dumps(nested))):
            assert again == f"page: {message}" and again.parameters["cause"].code == code
            assert copy.deepcopy(again).in_language("zh") == f"page：{message.in_language('zh')}"
        assert message.in_language("zh") != message or templates("zh")[code] == templates(ENGLISH)[code]


def test_other_programs_words_stay_as_they_are():
    message = joined([Message.of(OSError("disk {on} fire")), Message.of("a plugin's reason")])
    assert unpack(pack(message)).in_language("zh") == "disk {on} fire；a plugin's reason"


def test_a_code_that_this_release_does_not_know_still_shows():
    stored = pack(plural("retired", "one page", "{count} pages", count=3))
    assert unpack(stored).in_language("zh") == "retired 3"


@pytest.mark.parametrize(
    "sentence",
    [
        "it waits to be fetched",
        "its relevance 0.123 reaches the threshold 0.08",
        "its relevance 0.004 is below the threshold 0.08",
        "it lies more than crawl.depth (3) links from a seed",
        "it matches '\\\\.php\\\\?action=' in crawl.exclude",
        "the server answered 404 Not Found",
        "it redirects to https://port.example/new",
        "the site's robots.txt forbids it",
        "no full answer within 30 s",
        "the login failed: the site still asks for a login",
        "it has no text; it may be a scan",
        "the owner removed it; `longline remove --undo` lets it back in",
    ],
)
def test_a_sentence_of_format_1_becomes_a_code(sentence):
    message = message_from(sentence)
    assert unpack(pack(message)) == sentence and has_han(message.in_language("zh"))
