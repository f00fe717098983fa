"""Makes a trainer of TRL follow the job's own steps."""

from contextlib import nullcontext

import torch
from torch.utils.data import DataLoader

from .base_model import set_rope_base


class Stepwise:
    """
    The job lists each step's rows and rate, so nothing depends on how many processes share them. What the trainer
    counts as a step is a turn here: one update, of which a step by reward may have several.
    """

    def follow(self, job, steps, micro_batch, turns_a_step=1):
        self.job, self.steps, self.micro_batch, self.turns_a_step = job, steps, micro_batch, turns_a_step
        # Of the step under way, under the names of Whetstone's metrics.
        self.measures = {}

    def micro_batches(self, step, turn):
        """
        This process's part of an update: inputs for `compute_loss`, each with a factor for its loss. The processes
        exchange figures in each, so all must have equally many. With none, there is no update.
        """
        raise NotImplementedError

    def step_of(self, turns_taken):
        return self.job.step(self.steps[min(turns_taken // self.turns_a_step, len(self.steps) - 1)])

    def get_train_dataloader(self):
        turns = range(self.args.max_steps)
        # With a generator of its own, so that beginning or resuming draws nothing from the global one.
        return DataLoader(turns, collate_fn=lambda one: {"turn": one[0]}, generator=torch.Generator())

    def create_scheduler(self, num_training_steps, optimizer=None):
        self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(
            optimizer or self.optimizer, lambda turns_taken: self.step_of(turns_taken)["learningRate"]
        )
        return self.lr_scheduler

    def training_step(self, model, inputs, num_items_in_batch=None):
        step = self.step_of(inputs["turn"])
        set_rope_base(self.model, step.get("ropeBase"))
        parts = self.micro_batches(step, inputs["turn"] % self.turns_a_step)
        model.train()
        total = torch.zeros((), device=self.args.device)
        for index, (part, factor) in enumerate(parts):
            with nullcontext() if index == len(parts) - 1 else self.accelerator.no_sync(model):
                with self.compute_loss_context_manager():
                    loss = factor * self.compute_loss(model, part, num_items_in_batch=1)
                self.accelerator.backward(loss)
            total += loss.detach()
        return total


def trainer_settings(job, folder, turns, dtype, device):
    """What both kinds of trainer are configured with."""
    return {
        "output_dir": str(folder),
        "max_steps": turns,
        # The schedule gives the rate itself.
        "learning_rate": 1.0,
        "optim": "adamw_torch",
        "weight_decay": job.recipe["weightDecay"],
        "max_grad_norm": job.recipe["clip"],
        "seed": job.recipe["seed"],
        "bf16": dtype == torch.bfloat16,
        "use_cpu": device.type == "cpu",
        "ddp_find_unused_parameters": False,
        "pad_to_multiple_of": None,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "save_strategy": "no",
        "disable_tqdm": True,
        "report_to": [],
    }
