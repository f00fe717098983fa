"""SFT, continued pre-training and the warm-up of reinforcement learning."""

import math

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from .answering import IGNORED_LABEL, chunks, own_share
from .stepwise import Stepwise


class SupervisedTrainer(Stepwise, SFTTrainer):
    def __init__(self, job, steps, model, answerer, micro_batch, settings):
        super().__init__(
            model=model,
            processing_class=answerer.tokenizer,
            # It wants a data set, though the steps choose the rows.
            train_dataset=Dataset.from_list([job.sequences[0]]),
            args=SFTConfig(max_length=None, dataset_kwargs={"skip_prepare_dataset": True}, **settings),
        )
        self.follow(job, steps, micro_batch)

    def micro_batches(self, step, turn):
        rows = sorted((self.job.sequences[index] for index in step["sequences"]), key=lambda row: len(row["labels"]))
        trained = sum(label != IGNORED_LABEL for row in rows for label in row["labels"][1:])
        self.measures = {"tokens": sum(len(row["labels"]) for row in rows), "trainedTokens": trained}

        parts = chunks([rows[place] for place in own_share(len(rows))], self.micro_batch)
        count = math.ceil(len(rows) / (self.accelerator.num_processes * self.micro_batch))
        filler = {"input_ids": rows[0]["input_ids"][:2], "labels": [IGNORED_LABEL] * 2}
        parts += [[filler]] * (count - len(parts))
        return [(self._prepare_inputs(self.data_collator(part)), 1 / trained) for part in parts]
