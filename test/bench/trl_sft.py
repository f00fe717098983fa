"""The same fine-tune in TRL, with the settings that make it fastest on a CPU."""

import json
import resource
import sys
import tempfile

import torch
from datasets import Dataset
from peft import LoraConfig
from trl import SFTConfig, SFTTrainer

job = json.load(sys.stdin)
rows = [{"prompt": row["messages"][:-1], "completion": row["messages"][-1:]} for row in job["rows"]]

with tempfile.TemporaryDirectory() as output:
    trainer = SFTTrainer(
        model=job["folder"],
        train_dataset=Dataset.from_list(rows),
        peft_config=LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM"),
        args=SFTConfig(
            output_dir=output,
            model_init_kwargs={"dtype": torch.float32},
            use_cpu=True,
            bf16=False,
            gradient_checkpointing=False,
            per_device_train_batch_size=job["rowsAtOnce"],
            gradient_accumulation_steps=job["batch"] // job["rowsAtOnce"],
            num_train_epochs=job["epochs"],
            learning_rate=1e-3,
            max_length=job["maxLength"],
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        ),
    )
    result = trainer.train()
    trainer.save_model(output)

peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps({"steps": result.global_step, "seconds": result.metrics["train_runtime"], "peakMemoryBytes": peak}))
