#!/usr/bin/env bash
# The GPU runs that the model zoo lists as not measured: about two hours on one H100.
# They need data/icdar2015, data/totaltext and data/fonts.
set -euo pipefail
OUT=${1:-work_dirs/gpu_runs}
TOOLS=$(dirname "$0")

train() {
  mim train mmocr "$(polyoffset configs "$1")" --work-dir "$OUT/$1"
}

score() {
  local name=$1 set=$2
  shift 2
  python "$TOOLS/benchmark.py" levels --model "$(polyoffset configs "$name")" \
    --weights "$(cat "$OUT/$name/last_checkpoint")" --data "data/$set" \
    --rescorer default "$@" | tee -a "$OUT/$name/$set.txt"
}

train convnext-tiny_fpnc_mixed
score convnext-tiny_fpnc_mixed icdar2015 --quad --sizes 1280 1600 1920
score convnext-tiny_fpnc_mixed icdar2015 --quad --sizes 2560 --two-sizes
score convnext-tiny_fpnc_mixed totaltext

train resnet50_fpnc_12k_icdar2015
score resnet50_fpnc_12k_icdar2015 icdar2015 --sizes 1280 1600 1920
train resnet50_fpnc_12k_totaltext
score resnet50_fpnc_12k_totaltext totaltext

MIXED=$(polyoffset configs resnet18_fpnc_mixed)
polyoffset compare "$MIXED" "$MIXED" --minutes 7 --out "$OUT/synthetic" \
  --cfg-options 2:train_dataloader.dataset.sources.2.weight=1e-9
python "$TOOLS/ablation.py" --minutes 7 --out "$OUT/border"
polyoffset compare "$(polyoffset configs resnet50_fpnc_12k_icdar2015)" \
  "$(polyoffset configs dbnet_resnet50)" "$(polyoffset configs psenet)" \
  --minutes 10 --out "$OUT/peers"

python "$TOOLS/benchmark.py" inference | tee "$OUT/inference.txt"
python "$TOOLS/benchmark.py" fast_paths --paths fp32 detect mmocr | tee "$OUT/fast_paths.txt"
