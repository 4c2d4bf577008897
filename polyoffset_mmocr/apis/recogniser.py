"""Any of MMOCR's recognisers, for ``Reader``."""

import os
import threading
from collections.abc import Sequence

import numpy as np
from mmocr.apis import TextRecInferencer

from ..errors import InputError
from ..inference.recogniser import Recognition
from ..runtime.configs import load_config
from ..runtime.weights import load_weights, read_weights

BATCH = 16


class _Catalogue(TextRecInferencer):
    """Looks names up in MMOCR's list of models, without loading one."""

    def __init__(self) -> None:
        self.scope = 'mmocr'


class MMOCRRecogniser:
    """Reads words with the model of this name or config. Nothing in its weights is run."""

    def __init__(self, model: str | None, weights: str | None, device: str | None = None) -> None:
        if model is None:
            raise InputError('--rec-weights needs the config or the name of its model, as --rec.')
        if not model.endswith('.py'):
            try:
                model, published = _Catalogue()._load_model_from_metafile(model)
            except ValueError as error:
                raise InputError(f'MMOCR has no recogniser named {model!r}.') from error
            weights = weights or published
        if weights is None:
            raise InputError("A recogniser's config needs its weights too (--rec-weights).")
        self._inferencer = TextRecInferencer(load_config(model), device=device)
        load_weights(self._inferencer.model, read_weights(weights), os.fspath(weights))
        self._turn = threading.Lock()

    def __call__(self, crops: Sequence[np.ndarray]) -> list[Recognition]:
        with self._turn:
            results = self._inferencer(list(crops), batch_size=BATCH, progress_bar=False)
        return [
            Recognition(x['text'], float(np.nan_to_num(x['scores'])))
            for x in results['predictions']
        ]
