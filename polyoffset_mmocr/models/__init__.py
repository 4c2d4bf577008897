"""The registered parts of the detector."""

from .data_preprocessor import PolyOffsetDataPreprocessor
from .detector import PolyOffset
from .head import PolyOffsetHead
from .loss import PolyOffsetModuleLoss
from .neck import PolyOffsetNeck
from .postprocessor import PolyOffsetPostprocessor
from .pretrained_backbone import PretrainedBackboneInit
from .targets import PolyOffsetTargetGenerator
from .timm_backbone import TimmBackbone
