"""Folds batch normalisation into the convolutions of any network."""

import copy
from collections import Counter

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.utils.fusion import fuse_conv_bn_eval


def _pairs(network: nn.Module, probe: Tensor) -> tuple[list[tuple[str, str]], Tensor]:
    """Run the network, and name each convolution and the normalisation that takes its output.

    The order in which modules are declared does not tell: some networks normalise first.
    """
    names = {module: name for name, module in network.named_modules()}
    outputs: dict[int, tuple[nn.Module, Tensor]] = {}
    pairs = []
    calls: Counter = Counter()

    def record(module: nn.Module, inputs: tuple, output: Tensor) -> None:
        calls[module] += 1
        if isinstance(module, nn.Conv2d):
            outputs[id(output)] = module, output
        elif id(inputs[0]) in outputs and module.running_mean is not None:
            pairs.append((outputs.pop(id(inputs[0]))[0], module))

    watched = [module for module in names if isinstance(module, nn.Conv2d | _BatchNorm)]
    hooks = [module.register_forward_hook(record) for module in watched]
    result = network(probe)
    for hook in hooks:
        hook.remove()
    return [(names[a], names[b]) for a, b in pairs if calls[a] == calls[b] == 1], result


def _replace(network: nn.Module, name: str, module: nn.Module) -> None:
    parent, _, child = name.rpartition('.')
    setattr(network.get_submodule(parent), child, module)


@torch.no_grad()
def folded_copy(network: nn.Module) -> nn.Module:
    """Return an evaluation copy of an image network, folded if that leaves its result as it is."""
    folded = copy.deepcopy(network).eval()
    probe = torch.randn(1, 3, 64, 64, generator=torch.Generator().manual_seed(0))
    probe = probe.to(next(folded.parameters()))
    pairs, expected = _pairs(folded, probe)
    for conv_name, norm_name in pairs:
        norm = folded.get_submodule(norm_name)
        _replace(folded, conv_name, fuse_conv_bn_eval(folded.get_submodule(conv_name), norm))
        # timm keeps the activation inside its normalisation layers.
        _replace(folded, norm_name, getattr(norm, 'act', nn.Identity()))
    # They differ if something besides the normalisation reads a convolution's output.
    same = (folded(probe) - expected).norm() <= 0.01 * expected.norm()
    return (folded if same else copy.deepcopy(network).eval()).requires_grad_(False)
