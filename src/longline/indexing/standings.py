"""The pass that works out which of a topic's rules are in force."""

from longline.model import RuleState
from longline.runtime import Topic
from longline.store.note_names import RULES, STANDINGS
from longline.store.rules import RuleRow
from longline.validity.facts import RuleFacts, Standing, StoredRule


def update_standings(topic: Topic) -> None:
    """Store each rule's standing anew, if a rule has changed or a day has come that one of them names."""
    today = topic.today()
    with topic.store.read() as tx:
        version = tx.notes.get(RULES)
        known_for, lapses_on = tx.notes.get(STANDINGS) or (None, None)
        if known_for == version and not (lapses_on and lapses_on <= today.isoformat()):
            return
        rows = tx.rules.visible()
    from longline.validity.standing import next_change, standings  # a search would wait for its patterns

    rules = {row.id: StoredRule(RuleFacts.from_json(row.facts), row.url, row.parent) for row in rows}
    found, lapses = standings(rules, today), next_change(rules, today)
    states = {row.id: state for row in rows if (state := _state(found.get(row.id), row, today.isoformat()))}
    with topic.store.write() as tx:
        # A file that says nothing of itself, such as a table of rates, stands and falls with its notice.
        attached = tx.rules.attachments(states) if states else {}
        inherited = {page: states[notice] for page, notice in attached.items() if page not in rules}
        tx.rules.replace_standings({page: list(each) for page, each in found.items()})
        tx.documents.replace_validities(states | inherited)
        tx.notes.set(STANDINGS, [version, lapses and lapses.isoformat()])


def _state(standing: Standing | None, row: RuleRow, today: str) -> RuleState | None:
    if standing is None or (row.archived and standing.validity == "in-force"):  # its site no longer says so
        return None
    is_pending = standing.validity is None and (standing.effective or "") > today
    return "pending" if is_pending else standing.validity
