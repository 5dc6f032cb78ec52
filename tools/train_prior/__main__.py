"""`make prior` trains the motion prior from a seed, and writes its weights into the source tree."""

import argparse
import time
import zlib
from pathlib import Path

import numpy as np
import torch

from pose_core.arrays import Floats
from pose_estimation.prior.network import WEIGHTS
from train_prior.corpus import Clip, read_corpus, sampling_weights
from train_prior.examples import Motions, examples
from train_prior.scripted import scripted_clips
from train_prior.training import ResidualMlp, scores, train, weights

SCRIPTED_CLIPS, SCRIPTED_SHARE = 600, 0.25
HELD_OUT = 16
"""One subject in so many is kept out of the training, to score it on."""
CHUNK, SCORED = 2000, 20_000  # examples


def split(clips: list[Clip], held_out: bool) -> list[Clip]:
    return [clip for clip in clips if (zlib.crc32(clip.subject.encode()) % HELD_OUT == 0) == held_out]


def make_examples(
    captured: list[Clip], scripted: list[Clip], count: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    chances = np.concatenate([sampling_weights(clip) for clip in captured])
    frames = sum(len(clip.positions) for clip in scripted)
    each = SCRIPTED_SHARE / (1 - SCRIPTED_SHARE) * chances.sum() / frames
    motions = Motions.of(captured + scripted, np.append(chances, np.full(frames, each)))
    inputs, targets = zip(*(examples(motions, CHUNK, random) for _ in range(count // CHUNK)), strict=True)
    return np.concatenate(inputs), np.concatenate(targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with motion.npz and clips.csv")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    parser.add_argument("--examples", type=int, default=3_000_000)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    torch.manual_seed(arguments.seed)
    torch.set_num_threads(1)
    torch.set_float32_matmul_precision("medium")  # bfloat16, where the processor has it

    captured, scripted = (
        list(read_corpus(arguments.corpus, random)),
        list(scripted_clips(SCRIPTED_CLIPS, random)),
    )
    inputs, targets = make_examples(
        split(captured, False), split(scripted, False), arguments.examples, random
    )
    held_out = make_examples(split(captured, True), split(scripted, True), SCORED, random)
    network = ResidualMlp(inputs.shape[1])
    print(f"{time.process_time():.0f} s: made {len(inputs)} examples", flush=True)
    for _ in train(network, inputs, targets, arguments.epochs):
        print(f"{time.process_time():.0f} s, held out: {scores(network, *held_out)}")
        print(f"  trained on: {scores(network, inputs[:SCORED], targets[:SCORED])}", flush=True)
    np.savez(arguments.output, *weights(network))


if __name__ == "__main__":
    main()
