"""Makes the results of MMOCR's inferencers say which frame their coordinates are in.

Our pipeline turns a photo as a viewer would, where MMOCR's own does not, so a saved result that
said nothing would be scored against the wrong pixels. Other detectors' results stay as they are.
"""

import functools
import os
from typing import Any


def frame_of(sample: Any) -> dict[str, Any]:
    if 'orientation' not in sample or 'lines' not in sample.pred_instances:
        return {}
    height, width = sample.ori_shape[:2]
    lines = sample.pred_instances.lines.tolist()
    return dict(lines=lines, orientation=sample.orientation, width=width, height=height)


def install() -> None:
    import mmengine
    from mmocr.apis.inferencers import MMOCRInferencer, TextDetInferencer

    to_dict, postprocess = TextDetInferencer.pred2dict, MMOCRInferencer.postprocess

    @functools.wraps(to_dict)
    def to_dict_with_frame(self: Any, data_sample: Any) -> dict:
        return to_dict(self, data_sample) | frame_of(data_sample)

    @functools.wraps(postprocess)
    def postprocess_with_frame(self: Any, preds: dict, *args: Any, **kwargs: Any) -> dict:
        output = postprocess(self, preds, *args, **kwargs)
        for sample, result in zip(preds.get('det', ()), output['predictions'], strict=False):
            result.update(frame := frame_of(sample))
            if frame and kwargs.get('save_pred') and kwargs.get('pred_out_dir'):
                name = os.path.splitext(os.path.basename(sample.img_path))[0] + '.json'
                mmengine.dump(
                    result, os.path.join(kwargs['pred_out_dir'], name), ensure_ascii=False
                )
        return output

    TextDetInferencer.pred2dict = to_dict_with_frame
    MMOCRInferencer.postprocess = postprocess_with_frame
