"""The model's config as weights carry it: plain data, of which nothing is run.

A checkpoint has it in MMEngine's text, and a safetensors file as JSON in its header.
"""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from ..decoding.decoder import Decoder
from ..decoding.layout import LAYOUT_SETTINGS
from ..decoding.rescorer import RESCORER_KEY

SETTINGS_KEY = 'polyoffset_model'
# A config can name any function to call, so a stored one may name only these.
KNOWN_TYPES = {
    *('PolyOffset', 'PolyOffsetDataPreprocessor', 'PolyOffsetNeck', 'PolyOffsetHead'),
    *('PolyOffsetPostprocessor', 'TimmBackbone', 'mmdet.ResNet', 'mmdet.ResNetV1d'),
    *('mmdet.ResNeXt', 'CLIPResNet', 'FPNC', 'FPNF', 'FPEM_FFM', 'BN', 'SyncBN', 'GN', 'ReLU'),
}
_FOR_TRAINING = ('init_cfg', 'pretrained', 'module_loss', '_scope_')


def stored_setting(checkpoint: dict, key: str) -> Any:
    """Return the plain value at a dotted key, or None if the checkpoint has none there."""
    first, *rest = key.split('.')
    try:
        if SETTINGS_KEY in checkpoint['meta']:
            value = {'model': json.loads(checkpoint['meta'][SETTINGS_KEY])}[first]
            own = checkpoint['meta']['file'] if RESCORER_KEY in checkpoint['meta'] else None
            value['det_head']['postprocessor']['rescorer'] = own
            for name in rest:
                value = value[name]
            return value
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
    if isinstance(node, ast.List):
        return list(map(_plain, node.elts))
    return ast.literal_eval(node)


def for_detection(value: Any) -> Any:
    """Return a model's config without what only training needs, such as the paths of weights."""
    if isinstance(value, dict):
        return {k: for_detection(v) for k, v in value.items() if k not in _FOR_TRAINING}
    return [for_detection(x) for x in value] if isinstance(value, list | tuple) else value


def unknown_parts(value: Any) -> Iterator[str]:
    """Name each part of a model's config that a file of weights may not ask for."""
    if isinstance(value, dict):
        kind = value.get('type', 'BN')
        if not isinstance(kind, str) or kind not in KNOWN_TYPES:
            yield str(kind)
        elif kind == 'TimmBackbone':  # other names and options would have timm fetch and open files
            is_plain = set(value) <= {'type', 'name', 'frozen', 'drop_path_rate'}
            if not (is_plain and re.fullmatch(r'[\w.]+', str(value.get('name')))):
                yield f'TimmBackbone {value.get("name")}'
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, dict | list):
            yield from unknown_parts(item)


def describe_model(
    model_cfg: dict, decoder: Decoder, size: dict | None, two_sizes: bool
) -> dict[str, str]:
    """Return the header of a safetensors file for a detector that detects in this way."""
    model, settings = for_detection(dict(model_cfg, two_sizes=two_sizes)), decoder.settings()
    rescorer = settings.pop('rescorer', None)
    model['det_head'] |= {key: settings.pop(key) for key in LAYOUT_SETTINGS}
    model['det_head']['postprocessor'] = dict(type='PolyOffsetPostprocessor', **settings)
    preprocessor = model.get('data_preprocessor') or dict(type='PolyOffsetDataPreprocessor')
    model['data_preprocessor'] = dict(preprocessor, size=size)
    if any(unknown_parts(model)):  # such a model opens only with its config
        model = {key: model[key] for key in ('data_preprocessor', 'det_head', 'two_sizes')}
    header = {SETTINGS_KEY: model, **({RESCORER_KEY: rescorer} if rescorer else {})}
    return {key: json.dumps(value, default=str) for key, value in header.items()}
