"""The whole job: its stages from the latest checkpoint on, and then the score of the adapter that is kept."""

import gc
import os

import torch
from accelerate import PartialState
from transformers import PrinterCallback, logging

from .answering import GREEDY, Answerer, mean_loss, sampling
from .base_model import load_model, load_tokenizer, set_rope_base
from .folder import JobError, write_record
from .output import Output
from .recorder import Recorder, is_over
from .reinforcement import ReinforcementTrainer, seed_sampling
from .stepwise import trainer_settings
from .supervised import SupervisedTrainer

# Qwen3's recommendation; greedy reasoning tends to loop.
THINKING_SAMPLING = sampling(temperature=0.6, top_p=0.95, top_k=20)


def stages_of(job):
    """Each has an optimiser of its own: its name, its trainer, its steps, and the updates of one step."""
    supervised = job.recipe["sftSteps"] if job.is_reinforcement else len(job.steps)
    return [
        ("supervised", SupervisedTrainer, range(1, supervised + 1), 1),
        ("reinforcement", ReinforcementTrainer, range(supervised + 1, len(job.steps) + 1), job.recipe.get("updates")),
    ]


class Session:
    """One launch of the job, as each of its processes sees it."""

    def __init__(self, job, options, state):
        self.job, self.options, self.state = job, options, state
        self.output = Output(job)
        self.weights = options.weights or job.record["weights"]
        has_bf16 = state.device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        self.precision = options.precision or ("bf16" if has_bf16 else "fp32")
        self.dtype = torch.bfloat16 if self.precision == "bf16" else torch.float32
        tokenizer, self.notices = load_tokenizer(job, self.weights)
        self.answerer = Answerer(job, tokenizer, options.sampling_batch)

    def load(self, adapter, step):
        # The model of the stage before is held in cycles of references.
        gc.collect()
        model = load_model(self.job, self.weights, self.dtype, self.state.device, adapter)
        set_rope_base(model, self.job.step(step).get("ropeBase") if step else self.job.record.get("startingRopeBase"))
        return model

    def validate(self, model):
        job, rows = self.job, self.job.validation
        if job.is_reinforcement:
            seed_sampling(job.recipe["seed"], "validation", self.state.process_index)
            decoding = THINKING_SAMPLING if job.recipe.get("thinking") == "on" else GREEDY
            score, replies = self.answerer.mean_score(model, rows, decoding)
            outcome, values = {"score": score}, [reply.score.reward for reply in replies]
        else:
            loss, values = mean_loss(model, rows)
            outcome = {"loss": loss}
        return outcome, [{"line": row["line"], "value": value} for row, value in zip(rows, values)]

    def train(self, name, kind, steps, turns_a_step):
        job, output = self.job, self.output
        progress, folder = output.progress, output.checkpoints / name
        model = self.load(output.checkpoint or job.start, progress.step)
        if progress.step == 0 and len(job.validation):
            progress.starting, _ = self.validate(model)
        settings = trainer_settings(job, folder, len(steps) * turns_a_step, self.dtype, self.state.device)
        trainer = kind(job, steps, model, self.answerer, self.options.micro_batch, settings)
        trainer.remove_callback(PrinterCallback)
        trainer.add_callback(Recorder(trainer, output, self.validate, self.options))
        trainer.train(resume_from_checkpoint=str(output.checkpoint) if progress.step in steps else None)

    def held_out_scores(self, step):
        """Of the adapter as it was saved, greedily, so that Whetstone can find the same."""
        if not len(self.job.scored):
            return None
        model = self.load(self.output.adapter(step), step)
        asking = [row for row in self.job.scored if "prompt" in row]
        score, replies = self.answerer.mean_score(model, asking, GREEDY) if asking else (None, [])
        loss, _ = mean_loss(model, self.job.scored)
        self.state.print(f"Held-out loss {loss:.4f}" + ("" if score is None else f", score {score:.3f}"))
        return {"loss": loss, "score": score, "outputs": [reply.text for reply in replies]}

    def finish(self):
        progress, state = self.output.progress, self.state
        processor = torch.cuda.get_device_name() if state.device.type == "cuda" else "CPU"
        outcome = {
            "job": progress.job,
            "weights": self.weights,
            "device": f"{state.num_processes} × {processor} (TRL, {self.precision})",
            "steps": progress.step,
            "keptStep": progress.kept_step,
            "best": progress.best,
            "validated": progress.validated,
            "startingLoss": (progress.starting or {}).get("loss"),
            "startingScore": (progress.starting or {}).get("score"),
            "scores": self.held_out_scores(progress.kept_step),
            "notices": self.notices,
        }
        if state.is_main_process:
            write_record(self.output.outcome, {**outcome, "adapters": self.output.adapter_checksums()})


def run(job, options):
    if any(os.environ.get(f"ACCELERATE_USE_{name}", "").lower() == "true" for name in ("FSDP", "DEEPSPEED")):
        raise JobError("Each process needs the whole model; launch without FSDP or DeepSpeed, as accelerate.yaml does.")
    logging.disable_progress_bar()
    state = PartialState(cpu=not torch.cuda.is_available())
    if torch.cuda.device_count() > 1 and not torch.distributed.is_initialized():
        raise JobError("This machine has several GPUs; launch the job with accelerate, as README.md says.")
    session = Session(job, options, state)
    output, progress = session.output, session.output.progress
    if not output.outcome.exists():
        for notice in session.notices:
            state.print(notice)
        state.wait_for_everyone()
        if state.is_main_process:
            output.rewind()
        for name, kind, steps, turns_a_step in stages_of(job):
            is_stopped = options.stop_after is not None and progress.step >= options.stop_after
            if progress.step + 1 in steps and not is_over(job, progress) and not is_stopped:
                session.train(name, kind, steps, turns_a_step)
        if is_over(job, progress):
            session.finish()
    state.wait_for_everyone()
    if output.outcome.exists():
        state.print('The job is finished. Copy this folder back, and give it to "whetstone import-job".')
    else:
        state.print(f"Saved at step {progress.step}. Launch the job again to go on.")
    state.destroy_process_group()
