"""GRPO, DAPO and GSPO: Whetstone's prompts, rewards and advantages, with TRL's loss."""

import math
import random
from collections import Counter
from dataclasses import dataclass

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer
from trl.trainer.utils import pad

from .answering import chunks, from_all, own_share, sampling
from .grading import Group, Rollout, deal, grade, has_gradient, measures_of, prompts_to_refill
from .stepwise import Stepwise

LOSS_TYPES = {"token": "dapo", "sequence": "grpo", "constant": "dr_grpo"}


@dataclass
class Sample:
    """A reply of this process, with its log-probabilities as it was sampled and with the adapter off."""

    prompt: list
    reply: list
    old: torch.Tensor | None = None
    reference: torch.Tensor | None = None


def seed_sampling(*numbers):
    """So that a resumed job samples what it would have."""
    torch.manual_seed(random.Random(repr(numbers)).getrandbits(63))


class ReinforcementTrainer(Stepwise, GRPOTrainer):
    def __init__(self, job, steps, model, answerer, micro_batch, settings):
        recipe = job.recipe
        super().__init__(
            model=model,
            processing_class=answerer.tokenizer,
            # It wants both, though the steps choose the prompts and `Answerer` scores the replies.
            reward_funcs=answerer.score,
            train_dataset=Dataset.from_dict({"prompt": [""]}),
            args=GRPOConfig(
                num_generations=recipe["group"],
                per_device_train_batch_size=recipe["group"],
                max_completion_length=recipe["maxNewTokens"],
                temperature=recipe["temperature"],
                epsilon=recipe["clipLow"],
                epsilon_high=recipe["clipHigh"],
                loss_type=LOSS_TYPES[recipe["aggregation"]],
                importance_sampling_level="sequence" if recipe["method"] == "gspo" else "token",
                use_bias_correction_kl=False,
                **settings,
            ),
        )
        # Only now, or TRL would hold the model near a copy of the adapter that it begins with, not near its base.
        self.beta = recipe["kl"]
        self.answerer = answerer
        self.follow(job, steps, micro_batch, recipe["updates"])

    def _prepare_inputs(self, inputs):
        return inputs

    def micro_batches(self, step, turn):
        recipe = self.job.recipe
        if turn == 0:
            groups = self._sample_batch(step)
            grade(groups, recipe)
            self.parts = deal(groups, recipe)
            self.measures = {**measures_of(groups), "trainedTokens": 0, "updates": recipe["updates"] * bool(self.parts)}
        if not self.parts:
            return []

        counted = [reply for group in self.parts[turn % len(self.parts)] for reply in group.replies if reply.counts]
        trained = [reply for reply in counted if has_gradient(reply, recipe)]
        self.measures["trainedTokens"] += sum(len(reply.tokens) for reply in trained)
        own = [(self.samples[id(reply)], reply.advantage, 1) for reply in trained if id(reply) in self.samples]
        # TRL exchanges a figure for each row, so every process gets equally many, of which the fillers weigh nothing.
        most = max(Counter(reply.process for reply in trained).values())
        size = math.ceil(most / math.ceil(most / self.micro_batch))
        filler = Sample(self.job.tokens["ends"][:1], self.job.tokens["ends"][:1], torch.zeros(1), torch.zeros(1))
        own += [(filler, 0.0, 0)] * (size * math.ceil(most / size) - len(own))

        tokens = torch.tensor(sum(len(reply.tokens) for reply in counted), device=self.args.device)
        # But for the mean over tokens, TRL divides by the rows that it is given, and the processes are then averaged.
        factor = 1 if recipe["aggregation"] == "token" else size * self.accelerator.num_processes / len(counted)
        return [({**self._loss_inputs(rows, turn), "num_items_in_batch": tokens}, factor) for rows in chunks(own, size)]

    def _sample_batch(self, step):
        self.samples = {}
        groups = self._sample(step, 0, step["prompts"])
        for index, refill in enumerate(step["refills"]):
            wanted = prompts_to_refill(groups, len(step["prompts"]))
            if wanted:
                groups += self._sample(step, index + 1, refill[:wanted])
        return groups

    def _sample(self, step, round_index, prompts):
        recipe, process = self.job.recipe, self.accelerator.process_index
        rows, size = [self.job.prompts[index] for index in prompts], recipe["group"]
        places = own_share(len(rows) * size)
        seed_sampling(recipe["seed"], step["step"], round_index, process)
        asked = [rows[place // size] for place in places]
        replies = self.answerer.replies(self.model, asked, sampling(recipe["temperature"], recipe["topP"]))
        samples = [Sample(row["prompt"], reply.tokens) for row, reply in zip(asked, replies)]

        own = []
        measured = self._measure(samples, with_reference=recipe["kl"] > 0 or step["isCheck"])
        for reply, (entropy, divergence) in zip(replies, measured):
            reward, components, failure = reply.score
            scored = (reward, components, failure is not None)
            own.append(Rollout(reply.tokens, reply.cut_off, *scored, process, entropy, divergence))
        rollouts = from_all(own)
        self.samples.update({id(rollouts[place]): sample for place, sample in zip(places, samples)})
        return [Group(row, group) for row, group in zip(rows, chunks(rollouts, size))]

    @torch.no_grad()
    def _measure(self, samples, with_reference):
        """Fills in their log-probabilities, and yields each one's mean entropy and its sum of the k3 divergence."""
        for some in chunks(samples, self.micro_batch):
            old, entropies = self._log_probabilities(some)
            if with_reference:
                with self.model.disable_adapter():
                    reference, _ = self._log_probabilities(some)
            for index, sample in enumerate(some):
                length, divergence = len(sample.reply), None
                sample.old = old[index, :length]
                if with_reference:
                    sample.reference = reference[index, :length]
                    gap = (sample.reference - sample.old).clamp(-20, 20)
                    divergence = float((gap.expm1() - gap).sum())
                yield float(entropies[index, :length].mean()), divergence

    def _log_probabilities(self, samples):
        inputs = self._padded(samples)
        tokens = torch.cat([inputs["prompt_ids"], inputs["completion_ids"]], dim=1)
        mask = torch.cat([inputs["prompt_mask"], inputs["completion_mask"]], dim=1)
        length = inputs["completion_ids"].size(1)
        return self._get_per_token_logps_and_entropies(self.model, tokens, mask, length, compute_entropy=True)[:2]

    def _stacked(self, rows, side="right", filling=0):
        return pad([torch.as_tensor(row, device=self.args.device) for row in rows], filling, side)

    def _padded(self, samples):
        filling = self.answerer.tokenizer.pad_token_id
        return {
            "prompt_ids": self._stacked([sample.prompt for sample in samples], "left", filling),
            "prompt_mask": self._stacked([[1] * len(sample.prompt) for sample in samples], "left"),
            "completion_ids": self._stacked([sample.reply for sample in samples], "right", filling),
            "completion_mask": self._stacked([[1] * len(sample.reply) for sample in samples]),
        }

    def _loss_inputs(self, rows, turn):
        samples, advantages, weights = zip(*rows)
        inputs = self._padded(samples)
        inputs["advantages"] = torch.tensor(advantages, device=self.args.device)
        inputs["tool_mask"] = torch.tensor(weights, device=self.args.device)[:, None] * inputs["completion_mask"]
        # In the first turn the weights are still those that sampled, and the ratio is exactly 1.
        if turn > 0:
            inputs["old_per_token_logps"] = self._stacked([sample.old for sample in samples])
        if self.beta:
            inputs["ref_per_token_logps"] = self._stacked([sample.reference for sample in samples])
        return inputs
