"""Renders the pages of a PDF."""

import math
import threading
from typing import BinaryIO

import numpy as np

from ..errors import needed

DPI = 200
_PDFIUM = threading.RLock()  # it is not safe to call from two threads, even for two files


class PdfPage:
    """One page, with the attributes of a ``StoredImage``."""

    format, orientation = 'PDF', 1

    def __init__(self, file: BinaryIO, page: int) -> None:
        pdfium = needed('pypdfium2')
        with _PDFIUM:
            try:
                self._document = pdfium.PdfDocument(file)
            except pdfium.PdfiumError as error:
                is_locked = 'password' in str(error).lower()
                raise ValueError(f'the PDF is {"locked" if is_locked else "damaged"}') from error
            try:
                self._document.init_forms()  # or what was typed into a form is not drawn
                self._page, self._count = self._document[page], len(self._document)
                self.size = tuple(math.ceil(side * (DPI / 72)) for side in self._page.get_size())
            except BaseException:
                self.close()
                raise

    def pages(self) -> list[int]:
        return list(range(self._count))

    def decode(self, orientation: int | None = None) -> np.ndarray:
        with _PDFIUM:
            bitmap = self._page.render(DPI / 72)
            pixels = bitmap.to_numpy()[..., :3].copy()
            bitmap.close()
        return pixels

    def close(self) -> None:
        with _PDFIUM:
            self._document.close()
