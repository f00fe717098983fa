"""What transformers, PEFT, TRL and mergekit make of our inputs. Reads a request on standard input and prints the answer."""

import json
import sys

import torch
from peft import PeftModel
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM, AutoTokenizer


def load(folder, adapter=None):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    return PeftModel.from_pretrained(model, adapter, is_trainable=True) if adapter else model


def gradients_of(model):
    trained = [(name, parameter.grad) for name, parameter in model.named_parameters() if parameter.grad is not None]
    return {name.replace(".default", ""): gradient for name, gradient in trained}


def gradients(folder, adapter, batch, out):
    """Saves the first row's logits without the adapter, and with it the gradient of the mean loss."""
    model = load(folder, adapter)
    with torch.no_grad(), model.disable_adapter():
        tensors = {"logits": model(torch.tensor([batch[0]["tokens"]])).logits[0].contiguous()}
    trained = sum(sum(row["mask"]) for row in batch)
    total = 0.0
    for row in batch:
        tokens = torch.tensor([row["tokens"]])
        labels = tokens.masked_fill(torch.tensor([row["mask"]]) == 0, -100)
        loss = model(input_ids=tokens, labels=labels).loss * sum(row["mask"]) / trained
        loss.backward()
        total += loss.item()
    save_file({**tensors, **gradients_of(model)}, out)
    return {"loss": total}


def policy_gradients(folder, adapter, rollouts, methods, out):
    """Takes fixed rollouts through the loss of TRL's GRPO trainer, and saves each method's gradient."""
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer
    from trl.trainer.utils import pad

    def column(name, side="right"):
        return pad([torch.tensor(rollout[name]) for rollout in rollouts], padding_side=side)

    def present(name, side="right"):
        return pad([torch.ones(len(rollout[name]), dtype=torch.long) for rollout in rollouts], padding_side=side)

    inputs = {
        "prompt_ids": column("prompt", "left"),
        "prompt_mask": present("prompt", "left"),
        "completion_ids": column("reply"),
        "completion_mask": present("reply"),
        "tool_mask": column("written"),
        "old_per_token_logps": column("old"),
        "advantages": torch.tensor([rollout["advantage"] for rollout in rollouts]),
        "num_items_in_batch": column("written").sum(),
    }
    ids, mask = (torch.cat([inputs[f"prompt_{part}"], inputs[f"completion_{part}"]], 1) for part in ("ids", "mask"))
    losses = []
    for index, method in enumerate(methods):
        model = load(folder, adapter)
        settings = GRPOConfig(
            output_dir=out,
            use_cpu=True,
            bf16=False,
            gradient_checkpointing=False,
            report_to=[],
            loss_type={"sequence": "grpo", "token": "dapo", "constant": "dr_grpo"}[method["aggregation"]],
            importance_sampling_level=method["ratio"],
            epsilon=method["clipLow"],
            epsilon_high=method["clipHigh"],
            beta=method["kl"],
            use_bias_correction_kl=False,
            temperature=method["temperature"],
            max_completion_length=method["maxNewTokens"],
        )
        trainer = GRPOTrainer(
            model,
            reward_funcs=lambda **_: [],
            args=settings,
            train_dataset=Dataset.from_list([{"prompt": "unused"}]),
            processing_class=AutoTokenizer.from_pretrained(folder),
        )
        trainer.current_gradient_accumulation_steps = 1
        with torch.no_grad(), model.disable_adapter():
            reference = trainer._get_per_token_logps_and_entropies(model, ids, mask, column("reply").size(1))[0]
        loss = trainer.compute_loss(model.train(), {**inputs, "ref_per_token_logps": reference})
        loss.backward()
        save_file(gradients_of(model), f"{out}/{index}.safetensors")
        losses.append(loss.item())
    return losses


@torch.no_grad()
def confident_states(folder, text):
    """The last layer's output wherever the next token has a probability of about 0.999."""
    model, tokens = load(folder), AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt").input_ids
    states = []
    model.model.norm.register_forward_pre_hook(lambda _, inputs: states.extend(inputs[0][0]))
    probabilities = model(tokens).logits[0].softmax(-1)
    return [
        {"hidden": states[position].tolist(), "token": token}
        for position, token in enumerate(tokens[0, 1:].tolist())
        if 0.998 < probabilities[position, token] < 0.9998
    ]


def template_tokens(folder, conversations):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    return [
        tokenizer.apply_chat_template(row["messages"], tools=row.get("tools"), return_dict=True)["input_ids"]
        for row in conversations
    ]


def rendered_prompts(folder, conversations):
    """The text and the tokens that the model would read before each reply."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    texts = [
        tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        for messages in conversations
    ]
    return [{"text": text, "tokens": tokenizer(text).input_ids} for text in texts]


@torch.no_grad()
def logit_error(folder, base, adapter, tokens):
    """How far a fused folder's logits are from PEFT's, and how far the base's are, relative to their size."""
    fused, loading = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)
    logits = [model(torch.tensor([tokens])).logits for model in (load(base, adapter), fused, load(base))]
    errors = [((other - logits[0]).norm() / logits[0].norm()).item() for other in logits[1:]]
    return {"fused": errors[0], "base": errors[1], "problems": [str(item) for items in loading.values() for item in items]}


@torch.no_grad()
def answers(folder, adapter, prompts):
    model, tokenizer = load(folder, adapter).eval(), AutoTokenizer.from_pretrained(folder)
    replies = []
    for prompt in prompts:
        inputs = tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        output = model.generate(**inputs, max_new_tokens=8, do_sample=False)
        replies.append(tokenizer.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))
    return replies


def embeddings(folder, texts):
    """As sentence-transformers pools them for MiniLM: the mean over the tokens, at length 1."""
    from transformers import AutoModel

    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    with torch.no_grad():
        means = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0) for text in texts]
    return [(mean / mean.norm()).tolist() for mean in means]


def merges(jobs):
    import yaml
    from mergekit.config import MergeConfiguration
    from mergekit.merge import MergeOptions, run_merge

    for job in jobs:
        options = MergeOptions(quiet=True, random_seed=0, lora_merge_cache=f"{job['out']}-fused")
        run_merge(MergeConfiguration.model_validate(yaml.safe_load(job["config"])), job["out"], options)
    return len(jobs)


@torch.no_grad()
def continuation(folder, text):
    """The text's tokens, and the three likeliest to follow."""
    model, loading = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)
    prompt = AutoTokenizer.from_pretrained(folder)(text).input_ids
    tokens = model(torch.tensor([prompt])).logits[0, -1].topk(3).indices.tolist()
    return {"prompt": prompt, "tokens": tokens, "problems": [str(item) for items in loading.values() for item in items]}


def adamw(parameters, gradients, rate, decay):
    parameter = torch.nn.Parameter(torch.tensor(parameters))
    optimiser = torch.optim.AdamW([parameter], lr=rate, weight_decay=decay)
    for gradient in gradients:
        parameter.grad = torch.tensor(gradient)
        optimiser.step()
    return parameter.tolist()


JOBS = {job.__name__: job for job in (gradients, policy_gradients, confident_states, template_tokens, rendered_prompts, logit_error, answers, embeddings, merges, continuation, adamw)}
print(json.dumps(JOBS[sys.argv[1]](**json.load(sys.stdin))))
