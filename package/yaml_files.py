"""Writes generated YAML, in which a value that several entries share is spelt out once."""

from typing import Any, NamedTuple

import yaml

from function.cli.yaml_text import dump


class Shared(NamedTuple):
    """A value that is written once under an anchor, and as an alias wherever the same object recurs."""

    anchor: str
    value: Any


class _AnchoringDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return not isinstance(data, Shared)

    def generate_anchor(self, node: Any) -> str:
        return str(node.anchor)

    def represent_shared(self, shared: Shared) -> yaml.Node:
        node = self.represented_objects[id(shared)] = self.represent_data(shared.value)
        node.anchor = shared.anchor
        return node

    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_AnchoringDumper.add_representer(Shared, _AnchoringDumper.represent_shared)
_AnchoringDumper.add_representer(str, _AnchoringDumper.represent_text)


def notice(source: str) -> str:
    """Return the sentence that marks a file as generated."""
    return f"Generated from {source} by `make generate`. Do not edit."


def manifests(comment: str, *objects: dict[str, Any]) -> str:
    """Return Kubernetes objects as a stream of documents."""
    # The comment follows the first marker, because some tools take one above it for an empty document.
    return dump(objects, sort_keys=False).replace("---\n", f"---\n{_commented(comment)}", 1)


def document(comment: str, body: dict[str, Any], *, compact: bool = False) -> str:
    """Return one document, which may hold `Shared` values. `compact` uses flow style for leaves."""
    style = None if compact else False
    text = yaml.dump(body, Dumper=_AnchoringDumper, sort_keys=False, default_flow_style=style, width=110)
    return _commented(comment) + text


def _commented(text: str) -> str:
    return "".join(f"# {line}\n" for line in text.splitlines())
