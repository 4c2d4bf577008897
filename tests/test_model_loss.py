import pytest
import torch
from model_parts import box, build, ideal_maps, sample, tiny_config

from polyoffset_mmocr.models import PolyOffsetModuleLoss
from polyoffset_mmocr.models.loss import dice_loss, hard_negative_cutoff

PAPER = dict(alphas=(0.6, 0.75, 0.9, 1.25), log_offset=False, module_loss=dict(recipe='paper'))
WORDS = [box(40, 40, 60, 24), box(100, 40, 50, 24)]


@pytest.mark.parametrize('head', [{}, PAPER, dict(border=False)])
@pytest.mark.parametrize('labels', [sample([]), sample(WORDS, [True, True]), sample(WORDS)])
def test_any_batch_gives_a_finite_loss_and_a_gradient_on_every_parameter(head, labels):
    model = build(tiny_config(**head))
    loss = sum(model.loss(torch.randn(2, 3, 64, 128), [labels, labels]).values())
    loss.backward()
    assert loss.isfinite()
    assert all(p.grad is not None and p.grad.isfinite().all() for p in model.parameters())


@pytest.mark.parametrize('recipe', ['default', 'paper'])
def test_a_map_full_of_text_has_a_finite_loss_in_fp16(recipe):
    maps = torch.full((2, 9, 512, 512), 9, dtype=torch.float16)
    losses = PolyOffsetModuleLoss(recipe)(maps, [sample([box(512, 512, 3000, 3000)])] * 2)
    assert all(value.isfinite() for value in losses.values())
    assert losses['loss_text'] < 0.01


@pytest.mark.parametrize(('recipe', 'border'), [('default', 'gap'), ('paper', 'ring')])
def test_each_term_prefers_the_ideal_maps(recipe, border):
    log_offset = recipe == 'default'
    loss = PolyOffsetModuleLoss(recipe, log_offset=log_offset)
    maps = ideal_maps(WORDS, (96, 160), border=border, log_offset=log_offset)[None]
    right, wrong = (loss(x, [sample(WORDS)]) for x in (maps, maps.flip(2) + 1))
    assert all(right[name] < 0.4 * wrong[name] for name in right)


def test_the_papers_terms_and_weights():
    maps = ideal_maps(WORDS, (96, 160), border='ring', log_offset=False)[None]
    maps[:, 6:] += 3
    losses = PolyOffsetModuleLoss('paper', log_offset=False)(maps, [sample(WORDS)])
    assert set(losses) == {'loss_text', 'loss_border', 'loss_offset'}
    assert losses['loss_offset'] == pytest.approx(0.1 * (3 - 0.5))


def test_dice_is_one_minus_the_coefficient():
    target = torch.zeros(1, 1, 100, 100)
    target[..., :50] = 1
    loss = dice_loss(torch.full_like(target, 30), target, torch.ones_like(target))
    assert loss == pytest.approx(1 / 3, abs=1e-3)


def test_three_hard_negatives_are_mined_for_each_positive():
    logits = torch.randn(4, 2, 256, 256, generator=torch.Generator().manual_seed(0))
    target = torch.zeros_like(logits)
    target[:, 0, :16], target[:, 1, :32] = 1, 1
    cutoff = hard_negative_cutoff(logits, target, torch.ones(4, 1, 256, 256), 3)
    mined = ((logits >= cutoff) & (target == 0)).sum((0, 2, 3)) / target.sum((0, 2, 3))
    assert mined.tolist() == pytest.approx([3, 3], rel=0.05)


def test_unknown_settings_are_named():
    with pytest.raises(ValueError, match='recipe must be'):
        PolyOffsetModuleLoss('other')
    with pytest.raises(ValueError, match='weights may name'):
        PolyOffsetModuleLoss('paper', weights=dict(text_bce=1))
