#!/bin/sh
# Print weights for the modelled container, learnt from the programs in programs.txt.
#
#   tools/train/train.sh BUILD > weights.c        BUILD was configured with -DOSE_TESTS=ON
#
# The weights in src/pack/predictor_weights.c are frozen, because stored files depend on them. New ones
# belong to a new container number. The conformance cases that have a .packed.ose are never listed, since
# the size figures are measured on them.
set -eu
trainer=$(realpath "${1:?usage: train.sh BUILD}/tests/train")
cd "$(dirname "$0")/../.."
xargs "$trainer" < tools/train/programs.txt
