"""Constant folding, which works out what a script does as far as that follows from its own constants.

Whatever comes from outside the script is unknown. Where a condition is unknown both ways are taken, and
the variables that either sets become unknown. So an address is either spelled out whole, or has a hole.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from longline.extract.scripts.effects import REQUEST, Call
from longline.extract.scripts.library import call_function, call_method
from longline.extract.scripts.memory import Memory, OutOfBudgetError
from longline.extract.scripts.syntax import parse, parts_of, source_of, unescaped
from longline.extract.scripts.values import (
    UNKNOWN,
    Function,
    Object,
    Unknown,
    Value,
    as_number,
    as_text,
    combine,
    truth,
)

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_DEPTH = (
    100  # nested nodes, calls included: real scripts stay under half of it, and Python's stack holds it
)
MAX_TURNS = 1000  # of one loop, so that an endless one leaves steps for the rest of the page
MAX_NAME = 80  # characters kept of a key or a dotted name

_WINDOW = re.compile(r"^(?:(?:window|self|top|parent)\.|document\.(?=location))+")
_CONSTANTS: Object = {"true": True, "false": False, "null": None, "undefined": None}
_FUNCTIONS = ("function_expression", "arrow_function", "method_definition")
_SEQUENCES = (
    "expression_statement",
    "parenthesized_expression",
    "sequence_expression",
    "else_clause",
    "variable_declaration",
    "lexical_declaration",
    "template_substitution",
)


class _Jump(Exception):
    """A return, break, continue or throw statement, on its way out."""

    def __init__(self, keyword: str, value: Value) -> None:
        self.keyword, self.value = keyword, value


class Folder:
    """The folding of one page's scripts. `outside` gives the value of a name that none has defined yet."""

    def __init__(self, memory: Memory, outside: Callable[[str], Value]) -> None:
        self._memory, self._outside = memory, outside
        self._scopes = [memory.globals]
        self._depth = 0
        self._may_have_returned = False

    def fold_script(self, source: str) -> None:
        """Fold a script in the page's global scope."""
        self._memory.spend(len(source) // 10)  # parsing is work too
        outer, self._scopes = self._scopes, [self._memory.globals]
        try:
            with suppress(_Jump):
                self._fold(parse(source))
        finally:
            self._scopes = outer

    def fold_handler(self, source: str, element: Object) -> None:
        """Fold an event handler of an element."""
        self._memory.spend(len(source) // 10)
        self._scopes = [{"this": element}, self._memory.globals]
        with suppress(_Jump):
            self._fold(parse(source))

    def call(self, function: Function, arguments: list[Value], this: Value = UNKNOWN) -> Value:
        """Fold a call of one of the page's functions, and return its result."""
        part = function.node.child_by_field_name
        scope: Object = {} if function.node.type == "arrow_function" else {"this": this}
        for at, parameter in enumerate(parts_of(part("parameters")) or [part("parameter")]):
            name = source_of(parameter).partition("=")[0].strip()
            self._set(scope, name, arguments[at] if at < len(arguments) else UNKNOWN)
        outer = self._scopes, self._may_have_returned
        self._scopes, self._may_have_returned = [scope, *function.scopes], False
        try:
            return self._fold(part("body"))
        except _Jump as jump:
            return UNKNOWN if self._may_have_returned else jump.value
        finally:
            self._scopes, self._may_have_returned = outer

    def _fold(self, node: Node | None) -> Value:
        if node is None:
            return UNKNOWN
        self._memory.spend(1 + node.named_child_count)
        if self._depth >= MAX_DEPTH:
            raise OutOfBudgetError
        self._depth += 1
        try:
            return self._memory.paid_for(self._value_of(node))
        finally:
            self._depth -= 1

    def _value_of(self, node: Node) -> Value:
        part = node.child_by_field_name
        match kind := node.type:
            case "identifier" | "this" | "shorthand_property_identifier":
                return self._variable(source_of(node))
            case "string":
                return unescaped(source_of(node)[1:-1])
            case "string_fragment" | "escape_sequence":
                return unescaped(source_of(node))
            case "template_string":
                return "".join(as_text(self._fold(each)) for each in parts_of(node))
            case "number":
                return UNKNOWN if (number := as_number(source_of(node))) is None else number
            case "array":
                items = [self._fold(each) for each in parts_of(node)]
                self._memory.effects.arrays.append(items)
                return items
            case "object":
                return self._object(node)
            case "member_expression" | "subscript_expression":
                return self._property(*self._place(node))
            case "call_expression" | "new_expression":
                return self._call_at(node)
            case "binary_expression":
                return self._binary(node)
            case "unary_expression":
                return self._unary(source_of(part("operator")), self._fold(part("argument")))
            case "variable_declarator":
                self._set(self._scopes[0], source_of(part("name")), self._fold(part("value")))
            case "assignment_expression":
                return self._assign(part("left"), self._fold(part("right")))
            case "augmented_assignment_expression":
                sign = source_of(part("operator"))[:-1]
                return self._assign(
                    part("left"), combine(sign, self._fold(part("left")), self._fold(part("right")))
                )
            case "update_expression":
                old = self._fold(part("argument"))
                new = combine("-", old, -1.0 if source_of(part("operator")) == "++" else 1.0)
                self._assign(part("argument"), new)
                return new if node.children[0].type in ("++", "--") else old
            case "if_statement" | "ternary_expression":
                return self._choose(self._fold(part("condition")), part("consequence"), part("alternative"))
            case "for_statement" | "while_statement":
                self._loop(node)
            case "for_in_statement":
                self._loop_over(node)
            case "try_statement":
                self._fold(part("body"))
            case "program" | "statement_block":
                self._block(parts_of(node))
            case "return_statement" | "break_statement" | "continue_statement" | "throw_statement":
                raise _Jump(kind.partition("_")[0], self._fold(next(iter(parts_of(node)), None)))
            case _ if kind in _SEQUENCES:
                return [UNKNOWN, *(self._fold(each) for each in parts_of(node))][-1]
            case _ if kind in _FUNCTIONS:
                return Function(node, self._scopes)
        return _CONSTANTS.get(kind, UNKNOWN)

    def _block(self, statements: list[Node]) -> None:
        for each in statements:
            if each.type == "function_declaration":  # it may be called before it is declared
                self._set(
                    self._scopes[0], source_of(each.child_by_field_name("name")), Function(each, self._scopes)
                )
        for each in statements:
            self._fold(each)

    def _object(self, node: Node) -> Object:
        made: Object = {}
        for entry in parts_of(node):
            part = entry.child_by_field_name
            key = source_of(part("key") or part("name") or entry).strip("'\"")[:MAX_NAME]
            made[key] = self._fold(part("value") or entry)
        return made

    def _binary(self, node: Node) -> Value:
        # A long concatenation is a deep tree, so its left edge is walked without recursion.
        chain: list[Node] = []
        left: Node | None = node
        while left and left.type == "binary_expression":
            chain.append(left)
            left = left.child_by_field_name("left")
        self._memory.spend(len(chain))
        value = self._fold(left)
        for link in reversed(chain):
            sign, right = source_of(link.child_by_field_name("operator")), link.child_by_field_name("right")
            if sign not in ("&&", "||"):
                value = self._memory.paid_for(combine(sign, value, self._fold(right)))
            elif truth(value) is None:
                self._choose(value, right, None)
                value = UNKNOWN
            elif truth(value) == (sign == "&&"):
                value = self._fold(right)
        return value

    @staticmethod
    def _unary(sign: str, value: Value) -> Value:
        if sign == "!":
            return UNKNOWN if truth(value) is None else not truth(value)
        return combine("*", value, float(f"{sign}1")) if sign in ("+", "-") else UNKNOWN

    def _choose(self, condition: Value, if_true: Node | None, if_false: Node | None) -> Value:
        if truth(condition) is not None:
            return self._fold(if_true if truth(condition) else if_false)
        unsure: list[tuple[Object, str]] = []
        for branch in (if_true, if_false):
            with self._memory.undoing() as changed:
                try:
                    self._fold(branch)
                except _Jump:
                    self._may_have_returned = True
                    continue  # what it set does not reach the statements that follow
            unsure += changed
        self._memory.spend(len(unsure))
        for owner, name in unsure:
            old = owner.get(name)
            if not (isinstance(old, str) and "<" in old):  # markup only lacks an optional piece
                self._memory.store(owner, name, UNKNOWN)
        return UNKNOWN

    def _loop(self, node: Node) -> None:
        part = node.child_by_field_name
        self._fold(part("initializer"))
        for _ in range(MAX_TURNS):
            if not (truth(self._fold(part("condition"))) and self._turn(part("body"))):
                break
            self._fold(part("increment"))

    def _loop_over(self, node: Node) -> None:
        part = node.child_by_field_name
        items, wants_items = self._fold(part("right")), source_of(part("operator")) == "of"
        for at, item in enumerate(items[:MAX_TURNS] if isinstance(items, list) else []):
            self._set(self._scopes[0], source_of(part("left")), item if wants_items else str(at))
            if not self._turn(part("body")):
                break

    def _turn(self, body: Node | None) -> bool:
        """Fold a loop's body once, and return whether the loop goes on."""
        try:
            self._fold(body)
        except _Jump as jump:
            if jump.keyword not in ("break", "continue"):
                raise
            return jump.keyword == "continue"
        return True

    def _scope_of(self, name: str) -> Object:
        return next((scope for scope in self._scopes if name in scope), self._memory.globals)

    def _variable(self, name: str) -> Value:
        scope = self._scope_of(name)
        return scope[name] if name in scope else self._outside(name)

    def _place(self, node: Node) -> tuple[Value, str]:
        """Return the owner and the key of a property."""
        part = node.child_by_field_name
        owner = self._fold(part("object"))
        return owner, (source_of(part("property")) or as_text(self._fold(part("index"))))[:MAX_NAME]

    def _property(self, owner: Value, key: str) -> Value:
        match owner:
            case Unknown("window") if key in self._memory.globals:
                return self._memory.globals[key]
            case Unknown(name):
                return self._outside(_dotted(name, key))
            case dict():
                return owner.get(key, UNKNOWN)
            case list() | str() if key == "length":
                return float(len(owner))
            case list() if (at := as_number(key)) is not None and 0 <= at < len(owner):
                return owner[int(at)]
        return UNKNOWN

    def _set(self, owner: Object, name: str, value: Value) -> None:
        self._memory.spend()
        self._memory.store(owner, name, value)
        if as_number(value) is not None:
            self._memory.effects.numbers[name] = value

    def _assign(self, target: Node | None, value: Value) -> Value:
        if target is None:
            return value
        owner: Value
        if target.type == "identifier":
            key = source_of(target)
            owner = self._scope_of(key)
        else:
            owner, key = self._place(target)
        if key == "location" and owner is self._memory.globals:
            owner = Unknown("window")
        elif key != "location" and owner == Unknown("window"):
            owner = self._memory.globals
        if isinstance(owner, Unknown):
            self._memory.effects.note_assignment(_dotted(owner.name, key), value)
        elif isinstance(owner, dict):
            self._set(owner, key, value)
        elif isinstance(owner, list) and as_number(key) == len(owner):
            owner.append(value)
        return value

    def _call_at(self, node: Node) -> Value:
        callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        owner: Value = UNKNOWN
        if callee and callee.type == "member_expression":
            owner, key = self._place(callee)
            function = self._property(owner, key)
        else:
            function, key = self._fold(callee), source_of(callee)[-MAX_NAME:]
        arguments = [self._fold(each) for each in parts_of(node.child_by_field_name("arguments"))]
        if isinstance(function, Function):
            self._memory.effects.calls.append(Call(key, arguments, outside=False))
            return self.call(function, arguments, owner)
        if key == "Array":
            return arguments if len(arguments) > 1 else []
        if key in ("forEach", "map", "each"):
            return self._map(key, [owner, *arguments][-2:])
        if isinstance(owner, Unknown):
            return self._call_outside(function.name if isinstance(function, Unknown) else key, arguments)
        result = call_method(owner, key, arguments)
        self._memory.spend(
            sum(len(each) for each in (owner, result) if isinstance(each, list) and key != "push")
        )
        return result

    def _map(self, method: str, operands: list[Value]) -> Value:
        match operands:
            case [list(items), Function() as function]:
                order = -1 if method == "each" else 1  # jQuery gives the index first
                return [
                    self.call(function, [item, float(at)][::order], item)
                    for at, item in enumerate(items[:MAX_TURNS])
                ]
        return UNKNOWN

    def _call_outside(self, name: str, arguments: list[Value]) -> Value:
        if (result := call_function(name, arguments)) is not None:
            return result
        self._memory.effects.note_call(name, arguments)
        for callback in arguments:
            if isinstance(callback, Function) and not REQUEST.search(name):
                self.call(callback, [])
        return Unknown(f"{name}()")


def _dotted(owner: str, key: str) -> str:
    return _WINDOW.sub("", f"{owner}.{key}"[-MAX_NAME:])
