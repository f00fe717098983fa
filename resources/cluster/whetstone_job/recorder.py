"""After each step: validates, writes its metrics, and decides whether to save or to stop."""

import math
import resource
import sys
import time
from pathlib import Path
from statistics import fmean

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from transformers import TrainerCallback

from .folder import JobError


def peak_memory_bytes():
    if torch.cuda.is_available():
        return torch.cuda.max_memory_allocated()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def is_over(job, progress):
    patience = job.recipe["patience"]
    return progress.step == len(job.steps) or 0 < patience <= progress.validations_since_best


class Recorder(TrainerCallback):
    def __init__(self, trainer, output, validate, options):
        self.trainer, self.output, self.validate, self.options = trainer, output, validate, options
        self.turns = []

    def on_train_begin(self, args, state, control, **_):
        self.began = self.saved_at = self.step_began = time.monotonic()
        self.first_step = self.output.progress.step

    def on_log(self, args, state, control, logs, **_):
        if "loss" not in logs:
            return
        self.turns.append(logs)
        if state.global_step % self.trainer.turns_a_step:
            return
        job, progress = self.trainer.job, self.output.progress
        progress.step += 1
        step = job.step(progress.step)
        metric = self._metric(step)
        if step["isCheck"] and len(job.validation):
            outcome, rows = self.validate(self.trainer.model)
            metric.update(validationLoss=outcome.get("loss"), validationScore=outcome.get("score"))
            if progress.step >= job.record["bestFromStep"]:
                progress.note_validation(outcome, rows)
        if state.is_world_process_zero:
            self.output.add_metric(metric)
            figures = ("loss", "reward", "validationLoss", "validationScore")
            shown = "".join(f", {name} {metric[name]:.4f}" for name in figures if metric.get(name) is not None)
            print(f"Step {progress.step} of {len(job.steps)}{shown}", flush=True)

        # Clocks differ, so the first process decides for all.
        [is_late] = broadcast_object_list([time.monotonic() - self.saved_at > 60 * self.options.save_minutes])
        ends = is_over(job, progress) or progress.step in (self.trainer.steps[-1], self.options.stop_after)
        control.should_training_stop = ends
        control.should_save = ends or is_late or step["isCheck"] or step["isKept"]
        self.turns, self.step_began = [], time.monotonic()

    def on_save(self, args, state, control, **_):
        PartialState().wait_for_everyone()
        self.output.checkpoint = Path(args.output_dir) / f"checkpoint-{state.global_step}"
        if state.is_world_process_zero:
            self.output.seal()
        PartialState().wait_for_everyone()
        self.saved_at = self.step_began = time.monotonic()

    def _metric(self, step):
        def mean(name):
            return fmean(turn.get(name) or 0 for turn in self.turns)

        loss, norm, now = mean("loss"), mean("grad_norm"), time.monotonic()
        if not math.isfinite(loss + norm):
            raise JobError(f"The loss is not a number at step {step['step']}; export the job again with a lower --lr.")
        pace = (now - self.began) / (step["step"] - self.first_step)
        return {
            "step": step["step"],
            "loss": loss,
            "learningRate": step["learningRate"],
            "gradientNorm": norm,
            **self.trainer.measures,
            "phase": step.get("phase"),
            "clippedShare": mean("clip_ratio/region_mean") if "prompts" in step else None,
            "seconds": now - self.step_began,
            "secondsLeft": round(pace * (len(self.trainer.job.steps) - step["step"])),
            "memoryBytes": peak_memory_bytes(),
        }
