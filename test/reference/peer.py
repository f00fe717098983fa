"""What transformers and PEFT make of our inputs. Reads a request on standard input and prints the answer."""

import json
import sys

import torch
from peft import PeftModel
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM, AutoTokenizer


def load(folder, adapter=None):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    return PeftModel.from_pretrained(model, adapter, is_trainable=True) if adapter else model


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
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            tensors[name.replace(".default", "")] = parameter.grad
    save_file(tensors, out)
    return {"loss": total}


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


def adamw(parameters, gradients, rate, decay):
    parameter = torch.nn.Parameter(torch.tensor(parameters))
    optimiser = torch.optim.AdamW([parameter], lr=rate, weight_decay=decay)
    for gradient in gradients:
        parameter.grad = torch.tensor(gradient)
        optimiser.step()
    return parameter.tolist()


JOBS = {job.__name__: job for job in (gradients, confident_states, template_tokens, rendered_prompts, logit_error, answers, adamw)}
print(json.dumps(JOBS[sys.argv[1]](**json.load(sys.stdin))))
