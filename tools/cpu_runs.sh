#!/usr/bin/env bash
# The model zoo's comparisons at a CPU's budget. They need data/icdar2015, data/totaltext and
# data/fonts.
set -euo pipefail
OUT=${1:-work_dirs/cpu_runs}
TOOLS=$(dirname "$0")
SMALL=$(polyoffset configs mobilenetv4)
CROPS=(
  train_dataloader.batch_size=8 train_dataloader.dataset.crop_size=256
  train_dataloader.dataset.mosaic=0 train_dataloader.dataset.on_word=0.75
)
NO_REAL=train_dataloader.dataset.sources.0.weight=1e-9
NO_SYNTHETIC=train_dataloader.dataset.sources.1.weight=1e-9

train() {
  mim train mmocr "$2" --work-dir "$OUT/$1" --cfg-options "${CROPS[@]}" \
    val_cfg=None val_dataloader=None val_evaluator=None "${@:3}"
}

validate() {
  local levels=(python "$TOOLS/benchmark.py" levels --splits val --merge-only --model "$2"
    --weights "$(cat "$OUT/$1/last_checkpoint")")
  { "${levels[@]}" --quad --sizes 1280 && "${levels[@]}" --data data/totaltext; } | tee "$OUT/$1.txt"
}

trial() {
  train "$@"
  validate "$@"
}

for backbone in resnet18 convnext-tiny; do
  trial $backbone "$(polyoffset configs ${backbone}_fpnc_mixed)" \
    train_cfg.max_iters=500 train_cfg.max_minutes=None
done

trial real "$SMALL" train_cfg.max_minutes=4 $NO_SYNTHETIC
trial mixed "$SMALL" train_cfg.max_minutes=4
train synthetic "$SMALL" train_cfg.max_minutes=1.4 $NO_REAL
trial pretrained "$SMALL" train_cfg.max_minutes=2.6 $NO_SYNTHETIC \
  load_from="$(cat "$OUT/synthetic/last_checkpoint")"

python "$TOOLS/ablation.py" --config "$SMALL" --minutes 3 --points 1 --out "$OUT/border" \
  --cfg-options "${CROPS[@]}" $NO_SYNTHETIC \
  model.data_preprocessor.size=1280 model.det_head.postprocessor.text_repr_type=quad

# PSENet's own batch and test size take more memory and time than a small machine has.
polyoffset compare "$(polyoffset configs 20min-cpu)" \
  "$(polyoffset configs dbnet_resnet18_fpnc_1200e_icdar2015)" "$(polyoffset configs psenet)" \
  --minutes 2 --points 1 --max-images 40 --out "$OUT/peers" \
  --cfg-options 2:train_dataloader.batch_size=4 3:train_dataloader.batch_size=2 \
  '3:'{val,test}'_dataloader.dataset.pipeline.1.scale=(1280,1280)'
