"""A data set that leaves its labels on disk."""

import zlib
from typing import Any

from mmocr.datasets import OCRDataset
from mmocr.registry import DATASETS

from ..errors import InputError
from .formats.mmocr import METAINFO, decode, image_lines


@DATASETS.register_module()
class LazyOCRDataset(OCRDataset):
    """``OCRDataset`` that keeps one file offset for each image, and parses its labels on demand.

    Parsing SynthText's JSON at once takes more than 8 GB. This needs the one image on each line
    that ``polyoffset convert`` writes; any other MMOCR JSON is loaded whole, as usual.
    """

    def load_data_list(self) -> list[dict[str, Any]]:
        try:
            with open(self.ann_file, 'rb') as stream:
                places = [{'line': (at, zlib.crc32(line))} for at, line in image_lines(stream)]
        except LookupError:
            return super().load_data_list()
        self._metainfo: dict[str, Any] = METAINFO | self._metainfo
        return places

    def get_data_info(self, idx: int) -> dict[str, Any]:
        info = super().get_data_info(idx)
        if 'img_path' in info:
            return info
        offset, checksum = info.pop('line')
        # A handle kept open would share its position across a fork, and could not be pickled.
        with open(self.ann_file, 'rb') as stream:
            stream.seek(offset)
            line = stream.readline()
        if zlib.crc32(line) != checksum:
            raise InputError(f'{self.ann_file} has changed since it was opened. Start again.')
        return self.parse_data_info(decode(line)) | info
