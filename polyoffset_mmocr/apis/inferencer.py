"""MMOCR's text detection inferencer, round a ``Predictor``."""

import os
from typing import Any

import mmcv
import numpy as np
from mmengine.config import Config
from mmengine.dataset import pseudo_collate
from mmocr.apis import TextDetInferencer
from mmocr.structures import TextDetDataSample
from torch import nn
from tqdm import tqdm

from ..errors import InputError
from ..files.inputs import ImageFile, distinct_names, find_images
from ..inference.predictor import Predictor
from ..inference.stream import Detection, detect_each
from ..models.postprocessor import attach_text
from ..paths import pretrained
from ..runtime.configs import load_config


class PolyOffsetInferencer(TextDetInferencer):
    """A ``TextDetInferencer`` that defaults to the bundled model.

    It reads files as ``polyoffset detect`` does, so polygons are in the coordinates of the image
    as a viewer shows it. The arguments are those of ``Predictor``.
    """

    def __init__(
        self,
        model: Any = None,
        weights: str | os.PathLike | None = None,
        device: str | None = None,
        size: int | dict | None = None,
        *,
        scope: str = 'mmocr',
        **options: Any,
    ) -> None:
        self.predictor = Predictor(model, weights=weights, device=device, size=size, **options)
        # The base class takes only its way of drawing from the config.
        if not isinstance(model, Config | dict):
            model = load_config(model if str(model).endswith('.py') else pretrained()[0])
        super().__init__(Config(dict(model)), device=device, scope=scope)

    def _init_model(self, *args: Any) -> Any:
        return nn.Module()  # the predictor has the network, and MMOCR need load nothing

    def _init_collate(self, cfg: Any) -> Any:
        return pseudo_collate  # as MMEngine's, without its warning about MMOCR's registries

    def _init_visualizer(self, cfg: Any) -> Any:
        if 'visualizer' in cfg:
            cfg.visualizer.vis_backends = None  # they log a training run, and warn without one
        return super()._init_visualizer(cfg)

    def __call__(
        self,
        inputs: Any,
        return_datasamples: bool = False,
        batch_size: int = 1,
        progress_bar: bool = True,
        return_vis: bool = False,
        show: bool = False,
        wait_time: int = 0,
        draw_pred: bool = True,
        pred_score_thr: float = 0.3,
        out_dir: str = 'results/',
        save_vis: bool = False,
        save_pred: bool = False,
        print_result: bool = False,
        return_crops: bool = False,
    ) -> dict:
        """Detect in a file, folder, glob or BGR array, or in a list of them.

        The arguments and the result are ``TextDetInferencer``'s, though ``batch_size`` has no
        effect. With ``return_crops``, each prediction also has ``crops``: its words straightened,
        as BGR arrays for a recogniser. An unreadable file raises ``InputError``.
        """
        if (save_vis or save_pred) and not out_dir:
            raise InputError('save_vis and save_pred need an out_dir.')
        items = list_images(inputs)
        names = self.name_results(items)
        draws = return_vis or show or save_vis
        drawing = return_vis, show, wait_time, draw_pred, pred_score_thr, save_vis
        folder = out_dir or ''

        def finish(index: int, found: Detection) -> tuple[Detection, list | None]:
            return found, found.text.crops(found.image) if return_crops else None

        results: Any = detect_each(self.predictor.find_text, items, finish)
        if progress_bar and len(items) > 1:
            results = tqdm(results, total=len(items), unit='image')
        output: dict[str, list] = {'predictions': [], 'visualization': []}
        for index, result in enumerate(results):
            if isinstance(result, InputError):
                raise result
            found, crops = result
            # MMOCR names its files after img_path, and its drawing takes off two suffixes.
            sample = self._sample(found, f'{names[index]}.jpg.jpg')
            if draws:
                pictures = self.visualize([found.image], [sample], *drawing, f'{folder}/vis')
                output['visualization'] += pictures if return_vis and pictures else []
            sample.set_metainfo({'img_path': f'{names[index]}.jpg'})
            prediction = self.postprocess(
                [sample], None, False, print_result, save_pred, f'{folder}/preds'
            )['predictions'][0]
            if isinstance(item := items[index], ImageFile):
                sample.set_metainfo({'img_path': item.path})
            prediction = sample if return_datasamples else prediction
            if crops is not None:
                (sample.pred_instances if return_datasamples else prediction)['crops'] = crops
            output['predictions'].append(prediction)
        return output

    def name_results(self, items: list[ImageFile | np.ndarray]) -> list[str]:
        files = []
        for item in items:
            if isinstance(item, ImageFile):
                files.append(os.path.basename(item.path))
            else:
                files.append(f'{self.num_unnamed_imgs}.jpg')
                self.num_unnamed_imgs += 1
        return distinct_names(files)

    def _sample(self, found: Detection, img_path: str) -> TextDetDataSample:
        shape = found.image.shape[:2]
        facts = {'img_path': img_path, 'ori_shape': shape, 'orientation': found.orientation}
        sample = TextDetDataSample(metainfo=facts)
        return attach_text(sample, found.text)


def list_images(inputs: Any) -> list[ImageFile | np.ndarray]:
    items: list[ImageFile | np.ndarray] = []
    for given in inputs if isinstance(inputs, list | tuple) else [inputs]:
        if isinstance(given, np.ndarray | ImageFile):
            items.append(given)
        elif isinstance(given, str) and '://' in given:
            items.append(mmcv.imread(given))
        elif isinstance(given, str | os.PathLike):
            items += find_images(given)
        else:
            raise InputError(f'An input is a path or a BGR array, not a {type(given).__name__}.')
    return items
