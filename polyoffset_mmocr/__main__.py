"""``python -m polyoffset_mmocr`` is the ``polyoffset`` command."""

from .cli import main

if __name__ == '__main__':
    main()
