"""Reads the config that MMEngine stores in a checkpoint as data. Nothing in it is run."""

import ast
from typing import Any


def stored_setting(checkpoint: dict, key: str) -> Any:
    """Return the plain value at a dotted key, or None if the checkpoint has none there."""
    first, *rest = key.split('.')
    try:
        statements = ast.parse(checkpoint['meta']['cfg']).body
        values = {x.targets[0].id: x.value for x in statements}  # type: ignore[attr-defined]
        node = values[first]
        for name in rest:
            node = {keyword.arg: keyword.value for keyword in node.keywords}[name]
        return _plain(node)
    except (LookupError, AttributeError, TypeError, ValueError, SyntaxError, RecursionError):
        return None


def _plain(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and getattr(node.func, 'id', None) == 'dict':
        return {keyword.arg: _plain(keyword.value) for keyword in node.keywords}
    return ast.literal_eval(node)
