import copy

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from mmocr.apis import MMOCRInferencer, TextDetInferencer
from mmocr.models.textdet.necks import FPNC
from model_parts import box, build, iou, tiny_config
from PIL import Image, ImageDraw, ImageFont
from safetensors.torch import save_file
from torch import nn

from polyoffset_mmocr import PolyOffsetInferencer, Predictor, pretrained
from polyoffset_mmocr.apis.export import export
from polyoffset_mmocr.errors import InputError
from polyoffset_mmocr.inference.onnx_network import OnnxNetwork
from polyoffset_mmocr.inference.sizing import SizeRule
from polyoffset_mmocr.models import PolyOffsetNeck
from polyoffset_mmocr.models.channels_last import to_channels_last
from polyoffset_mmocr.models.depthwise import DepthwiseConv, use_fast_depthwise
from polyoffset_mmocr.models.upsample import BilinearConv, interleave
from polyoffset_mmocr.paths import BUNDLED
from polyoffset_mmocr.runtime import fast_network
from polyoffset_mmocr.runtime.folding import folded_copy
from polyoffset_mmocr.runtime.loading import load_detector
from polyoffset_mmocr.runtime.torch_network import TorchNetwork


def sign(width, height):
    """Return an RGB image with one word, and the word's box."""
    image = Image.new('RGB', (width, height), (225, 215, 190))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(36)
    draw.text((30, 50), 'MARKET', (20, 20, 90), font)
    x0, y0, x1, y1 = draw.textbbox((30, 50), 'MARKET', font)
    return image, box((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0)


@pytest.fixture(scope='module')
def inferencer():
    inferencer = TextDetInferencer(*pretrained(), device='cpu')
    inferencer.model.data_preprocessor.size = 320
    return inferencer


def polygons_of(inferencer, inputs, **options):
    results = inferencer(inputs, progress_bar=False, **options)['predictions']
    return [result['polygons'] for result in results]


def test_bilinear_conv_is_upsampling_then_convolving():
    conv, x = BilinearConv(5, 7), torch.randn(2, 5, 8, 6)
    expected = F.conv2d(F.interpolate(x, scale_factor=2, mode='bilinear'), conv.weight, padding=1)
    inner = ..., slice(2, -2), slice(2, -2)
    torch.testing.assert_close(interleave(conv(x))[inner], expected[inner])


def test_the_fast_depthwise_convolution_has_the_usual_gradients():
    usual = nn.Conv2d(4, 4, 7, padding=3, groups=4)
    fast, x = copy.deepcopy(usual), torch.randn(2, 4, 9, 8, requires_grad=True)
    use_fast_depthwise(fast)
    assert isinstance(fast, DepthwiseConv)
    gradients = (
        torch.autograd.grad(conv(x).square().sum(), [x, *conv.parameters()])
        for conv in (usual, fast)
    )
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize('sides', [(16, 8, 4, 2), (15, 8, 4, 2)])
def test_the_neck_has_fpncs_output_and_gradients(sides):
    ours = PolyOffsetNeck([4] * 4, 8, 4)
    stock = FPNC([4] * 4, 8, 4, bn_re_on_lateral=True, bn_re_on_smooth=True)
    stock.load_state_dict(ours.state_dict())
    inputs = [torch.randn(2, 4, side, side, requires_grad=True) for side in sides]
    outputs = [neck(inputs) for neck in (ours, stock)]
    torch.testing.assert_close(*outputs)
    gradients = (torch.autograd.grad(x.square().sum(), inputs) for x in outputs)
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(
    ('backbone', 'channels'),
    [
        (dict(type='mmdet.ResNet', depth=18, base_channels=8, norm_eval=False), [8, 16, 32, 64]),
        (dict(type='mmdet.MobileNetV2', widen_factor=0.25), [8, 8, 24, 1280]),
        (dict(type='TimmBackbone', name='mobilenetv4_conv_small'), [32, 64, 96, 960]),
    ],
)
def test_any_backbone_folds_to_the_same_network(backbone, channels):
    config = dict(tiny_config(), backbone=backbone)
    config['neck']['in_channels'] = channels
    network, x = build(config).network(), torch.randn(2, 3, 64, 96)
    network(x)  # moves BN's statistics
    folded = folded_copy(network)
    assert not any(isinstance(module, nn.BatchNorm2d) for module in folded.modules())
    torch.testing.assert_close(folded(x), network.eval()(x), atol=1e-3, rtol=1e-3)


def test_a_narrow_strided_convolution_trains_in_channels_last():
    plain, x = nn.Conv2d(8, 16, 1, stride=2), torch.randn(4, 8, 159, 160)
    changed = copy.deepcopy(plain)
    to_channels_last(changed)
    for conv, layout in ((plain, torch.contiguous_format), (changed, torch.channels_last)):
        conv(x.contiguous(memory_format=layout)).square().mean().backward()
    torch.testing.assert_close(changed.weight.grad, plain.weight.grad)


def test_a_convolution_with_a_second_reader_is_not_folded():
    class Shortcut(nn.Sequential):
        def forward(self, x):
            y = self[0](x)
            return y + self[1](y)

    network, x = Shortcut(nn.Conv2d(3, 4, 1), nn.BatchNorm2d(4)).eval(), torch.randn(1, 3, 8, 8)
    network[1].running_var.fill_(9)
    torch.testing.assert_close(folded_copy(network)(x), network(x))


def test_detection_follows_changes_of_the_weights():
    model, image = build(tiny_config()).eval(), np.zeros((20, 20, 3), np.uint8)
    assert Predictor(model, size=60)(image).polygons == []
    weights = copy.deepcopy(model).state_dict()
    weights['det_head.out.bias'][:3] = 9
    model.load_state_dict(weights)
    assert len(Predictor(model, size=60)(image).polygons) == 1
    model.det_head.out.bias.data[:3].fill_(-9)
    assert Predictor(model, size=60)(image).polygons == []


def test_weights_that_are_not_finite_are_named(tmp_path):
    weights = load_detector('small').state_dict()
    weights['det_head.out.weight'][0, 0] = torch.nan
    save_file(
        {key: x.contiguous() for key, x in weights.items()}, path := tmp_path / 'a.safetensors'
    )
    for call in (
        Predictor,
        lambda *args, **options: export(tmp_path / 'a.onnx', model='small', **options),
    ):
        with pytest.raises(InputError, match='a.safetensors: there is NaN .* det_head.out.weight'):
            call('small', weights=path)


def test_activations_beyond_fp16_are_run_again_in_fp32(monkeypatch):
    class Overflows(nn.Conv2d):
        def forward(self, x):
            return (x[:, :1] * 1e4 * 1e4) / 1e4 / 1e4 * self.weight[0, 0, 0, 0]

    monkeypatch.setattr(fast_network, 'inference_dtype', lambda device: torch.float16)
    layer, pixels = Overflows(3, 1, 1), np.full((32, 32, 3), 2, np.uint8)
    layer.weight.data.fill_(1)
    np.testing.assert_allclose(TorchNetwork(layer, torch.zeros(3), torch.ones(3))(pixels), 2, 1e-5)
    layer.weight.data.fill_(3e38)
    with pytest.raises(InputError, match='overflows'):
        TorchNetwork(layer, torch.zeros(3), torch.ones(3))(pixels)


def test_frozen_normalisation_keeps_its_statistics():
    model = build(dict(tiny_config(), frozen_norm=True)).train()
    before = copy.deepcopy(model.state_dict())
    model.network()(torch.randn(2, 3, 32, 32))
    assert model.training and all(torch.equal(x, before[k]) for k, x in model.state_dict().items())


def test_portrait_and_landscape_give_the_same_polygons_singly_and_in_a_batch(inferencer):
    signs = [sign(240, 400), sign(400, 160)]
    images = [np.array(image)[..., ::-1] for image, _ in signs]
    singly = polygons_of(inferencer, images)
    assert polygons_of(inferencer, images, batch_size=2) == singly
    assert all(iou(found, word) > 0.5 for (found,), (_, word) in zip(singly, signs, strict=True))


@pytest.mark.parametrize('name', BUNDLED)
def test_each_bundled_model_finds_a_word(name):
    image, word = sign(300, 200)
    ((found,),) = polygons_of(PolyOffsetInferencer(name, device='cpu', size=400), np.array(image))
    assert iou(found, word) > 0.5


def test_half_precision_and_int8_agree_with_fp32(monkeypatch):
    image, model = sign(300, 200)[0], load_detector(device='cpu')
    int8 = Predictor(model, size=320)
    # Forced, since a CPU without bf16 instructions would compare fp32 with itself.
    monkeypatch.setattr(fast_network, 'inference_dtype', lambda device: torch.bfloat16)
    half = Predictor(model.without_int8(), size=320)
    model.fast = False
    exact = Predictor(model, size=320)(image)
    for rounded in (int8(image), half(image)):
        assert iou(*rounded.polygons, *exact.polygons) > 0.95
        assert 0 < abs(rounded.scores - exact.scores) < 0.02


def test_the_int8_graph_stands_in_only_for_the_bundled_weights():
    model = load_detector('small', device='cpu')
    assert isinstance(Predictor(model).network, OnnxNetwork)
    with torch.no_grad():
        model.backbone.timm_model.conv_stem.weight[0, 0, 0, 0] += 0.01
    assert isinstance(Predictor(model).network, TorchNetwork)


def test_mmocrs_inferencers_detect_a_rotated_jpeg_as_it_is_shown(inferencer, tmp_path):
    image, word = sign(300, 160)
    exif = Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(tmp_path / 'turned.jpg', exif=exif)
    path = str(tmp_path / 'turned.jpg')
    result = inferencer(path, return_vis=True, progress_bar=False)
    assert iou(result['predictions'][0]['polygons'][0], word) > 0.5
    assert result['visualization'][0].shape == (160, 300, 3)

    config, weights = pretrained()
    (found,) = MMOCRInferencer(det=config, det_weights=weights, device='cpu')(path)['predictions']
    assert iou(found['det_polygons'][0], word) > 0.5


def test_backbone_weights_load_whole_or_not_at_all(tmp_path, monkeypatch):
    monkeypatch.setenv('HOME', str(tmp_path))
    weights = build(tiny_config()).backbone.state_dict()
    weights = {key: torch.full(value.shape, 0.5) for key, value in weights.items()}
    save_file({**weights, 'fc.weight': torch.zeros(1)}, tmp_path / 'imagenet.safetensors')

    def initialise(**changes):
        config = tiny_config()
        init_cfg = dict(type='PretrainedBackbone', checkpoint='~/imagenet.safetensors')
        config['backbone'].update(init_cfg=init_cfg, **changes)
        model = build(config)
        model.init_weights()
        return model

    assert all(param.eq(0.5).all() for param in initialise().backbone.parameters())
    with pytest.raises(InputError, match='missing: layer1.2'):
        initialise(depth=34)
    with pytest.raises(InputError, match='of another shape'):
        initialise(base_channels=8)


@pytest.mark.parametrize(
    ('size', 'shape', 'expected'),
    [
        (None, (720, 1280), (800, 1422)),
        (None, (100, 4000), (40, 1600)),
        (None, (1, 1), (3, 3)),
        (1280, (1, 9000), (1, 1280)),
        (dict(short_side=400), (1000, 500), (800, 400)),
    ],
)
def test_the_size_rule(size, shape, expected):
    assert SizeRule.of(size).apply(*shape) == expected
