#!/usr/bin/env bash
# The model zoo's comparisons at a CPU's budget. They need data/icdar2015 and data/fonts.
set -euo pipefail
OUT=${1:-work_dirs/cpu_runs}
SMALL=$(polyoffset configs mobilenetv4)
FOR_CPU=(
  train_dataloader.batch_size=8 train_dataloader.dataset.crop_size=256
  train_dataloader.dataset.mosaic=0 train_dataloader.dataset.on_word=0.75
  model.data_preprocessor.size=1280 model.det_head.postprocessor.text_repr_type=quad
)
NO_SYNTHETIC=train_dataloader.dataset.sources.1.weight=1e-9

polyoffset compare "$SMALL" "$SMALL" --minutes 3 --points 1 --out "$OUT/synthetic" \
  --cfg-options "${FOR_CPU[@]}" "2:$NO_SYNTHETIC"

python "$(dirname "$0")/ablation.py" --config "$SMALL" --minutes 3 --points 1 --out "$OUT/border" \
  --cfg-options "${FOR_CPU[@]}" "$NO_SYNTHETIC"

# PSENet's own batch and test size take more memory and time than a small machine has.
polyoffset compare "$(polyoffset configs 20min-cpu)" \
  "$(polyoffset configs dbnet_resnet18_fpnc_1200e_icdar2015)" "$(polyoffset configs psenet)" \
  --minutes 2 --points 1 --max-images 40 --out "$OUT/peers" \
  --cfg-options 2:train_dataloader.batch_size=4 3:train_dataloader.batch_size=2 \
  '3:'{val,test}'_dataloader.dataset.pipeline.1.scale=(1280,1280)'
