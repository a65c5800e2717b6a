"""Small faults to put into the running product. None can be undone, so each is for a forked process."""

import ast
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, replace
from functools import partial
from typing import NamedTuple

from function import rules
from function.kinds.registry import REGISTRY
from function.resources.lifecycle import Lifecycle
from function.resources.types import Form
from function.rules import readiness


class Mutant(NamedTuple):
    name: str
    apply: Callable[[], None]


def without_each_fact():
    """Yield the product without one fact of one resource type."""
    types = (
        each for kind in REGISTRY.kinds.values() for on in kind.clouds.values() for each in on.resource_types
    )
    for type_ in dict.fromkeys(types):
        title = f"{type_.kind}.{'.'.join(type_.api_version.split('.')[:2])}"
        for field, what, change in _facts(type_) if type_.form is Form.MANAGED else ():
            yield Mutant(f"{title} {field} {what}".strip(), partial(_change, type_, field, change))


def without_each_readiness_rule():
    for form, listed in readiness.RULES.items():
        for rule in listed:
            yield Mutant(f"readiness {form.name} {rule.__name__}", partial(_drop_rule, form, rule))


def _facts(type_):
    """Yield a field, what is taken out of it, and a function from its value to the value without that."""
    other = Lifecycle.SETTING if type_.lifecycle is Lifecycle.STATELESS else Lifecycle.STATELESS
    yield "lifecycle", "", lambda _: other
    if type_.holds_data:
        yield "holds_data", "", lambda _: False
    for field in fields(type_):
        value = getattr(type_, field.name)
        if isinstance(value, tuple | Mapping):
            yield from ((field.name, each, partial(_without, each)) for each in value)
        elif field.default is not MISSING and value != field.default:
            yield field.name, "", lambda _, default=field.default: default
    for path in type_.guards:
        yield "guards", f"{path} echoed", partial(_flip_echoed, path)
    if type_.tags:
        yield "tags", "replaced", lambda tags: tags and replace(tags, replaced=not tags.replaced)
    for group in ("serving", "passing") if type_.states else ():
        for state in sorted(getattr(type_.states, group)):
            yield "states", f"{group} {state}", partial(_without_state, group, state)


def _change(type_, field, change):
    object.__setattr__(type_, field, change(getattr(type_, field)))


def _without(entry, entries):
    if isinstance(entries, Mapping):
        return {key: value for key, value in entries.items() if key != entry}
    return tuple(each for each in entries if each != entry)


def _flip_echoed(path, guards):
    return {at: replace(each, echoed=not each.echoed) if at == path else each for at, each in guards.items()}


def _without_state(group, state, states):
    return states and replace(states, **{group: getattr(states, group) - {state}})


def _drop_rule(form, rule):
    readiness.RULES[form] = _without(rule, readiness.RULES[form])


def without_each_condition():
    """Yield the product with one branch in function/rules never taken, or one operand of a test ignored."""
    for found in pkgutil.iter_modules(rules.__path__):
        module = importlib.import_module(f"{rules.__name__}.{found.name}")
        for function, definition in _functions(module, ast.parse(inspect.getsource(module))):
            for holder, at, node, value in list(_conditions(definition)):
                name = f"rules/{found.name}.py:{node.lineno} {ast.unparse(node)[:70]} is {value}"
                yield Mutant(name, partial(_rewrite, function, definition, holder, at, value))


def _functions(scope, tree):
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield from _functions(getattr(scope, node.name), node)
        elif isinstance(node, ast.FunctionDef):
            member = vars(scope)[node.name]
            yield inspect.unwrap(getattr(member, "fget", None) or getattr(member, "func", member)), node


def _conditions(definition):
    """Yield where each condition is held, the condition, and the constant that takes it out."""
    for node in ast.walk(definition):
        if isinstance(node, ast.If | ast.IfExp):
            yield vars(node), "test", node.test, False
        elif isinstance(node, ast.BoolOp):
            for index, operand in enumerate(node.values):
                # A constant is a fallback value, as in `name or ""`.
                if not isinstance(operand, ast.Constant | ast.JoinedStr):
                    yield node.values, index, operand, isinstance(node.op, ast.And)


def _rewrite(function, definition, holder, at, value):
    holder[at] = ast.copy_location(ast.Constant(value), holder[at])
    compiled = compile(ast.Module([definition], []), function.__code__.co_filename, "exec")
    (function.__code__,) = (c for c in compiled.co_consts if getattr(c, "co_name", "") == definition.name)


# Taken out together, members of different groups would fail nearly every test.
GROUPS = {
    "facts": without_each_fact,
    "readiness": without_each_readiness_rule,
    "conditions": without_each_condition,
}
