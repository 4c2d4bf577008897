"""Keeps yapf from searching for seconds to wrap a config line that cannot fit.

MMEngine formats the config at every checkpoint, and one long path makes each time take seconds.
"""

from typing import Any


def install() -> None:
    from mmengine.config import config

    format_code = config.FormatCode

    def format_with_room(text: str, style_config: dict, **options: Any) -> Any:
        longest = max(map(len, text.splitlines()), default=0)
        style = dict(style_config, column_limit=max(79, longest + 20))
        return format_code(text, style_config=style, **options)

    config.FormatCode = format_with_room
