"""The same GRPO steps in TRL, with the settings that make it fastest on a CPU."""

import json
import resource
import sys
import tempfile

import torch
from datasets import Dataset
from peft import LoraConfig
from trl import GRPOConfig, GRPOTrainer

job = json.load(sys.stdin)
lengths = []


def characters(completions, completion_ids, **_):
    lengths.extend(map(len, completion_ids))
    return [len(completion[0]["content"]) / 100 for completion in completions]


with tempfile.TemporaryDirectory() as output:
    trainer = GRPOTrainer(
        model=job["folder"],
        reward_funcs=characters,
        train_dataset=Dataset.from_list([{"prompt": [{"role": "user", "content": text}]} for text in job["prompts"]]),
        peft_config=LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM"),
        args=GRPOConfig(
            output_dir=output,
            model_init_kwargs={"dtype": torch.float32},
            use_cpu=True,
            bf16=False,
            gradient_checkpointing=False,
            num_generations=job["group"],
            per_device_train_batch_size=2,
            gradient_accumulation_steps=job["group"] // 2,
            max_completion_length=job["maxNewTokens"],
            max_steps=job["steps"],
            learning_rate=3e-5,
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        ),
    )
    result = trainer.train()

peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
facts = {"steps": result.global_step, "seconds": result.metrics["train_runtime"], "peakMemoryBytes": peak}
print(json.dumps({**facts, "replyLength": sum(lengths) / len(lengths)}))
