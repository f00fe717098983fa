"""Loads the model and its adapter, and checks that the job's tokens are its own."""

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig, set_seed

from .folder import JobError

LINEAR_LAYERS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]


def pretrained(kind, weights, **settings):
    try:
        return kind.from_pretrained(weights, **settings)
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise JobError(f"{weights} cannot be loaded ({reason}); give the model's place with --weights.") from None


def load_tokenizer(job, weights):
    """Gives the tokenizer, and what the user should know of it."""
    tokenizer = pretrained(AutoTokenizer, weights)
    texts = {number: text for text, number in tokenizer.get_vocab().items()}
    for number, wanted in job.tokens["texts"].items():
        if texts.get(int(number)) != wanted:
            raise JobError(
                f"Token {number} is {wanted!r} in this job and {texts.get(int(number))!r} in {weights}, so the job is "
                "for another model; give the right one with --weights, or export it again with this one as --model."
            )
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    probes = job.tokens["probes"]
    differing = sum(tokenizer.encode(probe["text"], add_special_tokens=False) != probe["ids"] for probe in probes)
    notice = (
        f"The tokenizer of {weights} cuts {differing} of {len(probes)} sample rows otherwise than Whetstone. The job "
        "trains on Whetstone's tokens, which llama.cpp gives too."
    )
    return tokenizer, [notice] if differing else []


def load_model(job, weights, dtype, device, adapter):
    """With a new adapter, unless given the folder of one."""
    base = pretrained(AutoModelForCausalLM, weights, dtype=dtype)
    # A model's own settings, such as a penalty for repetition, would change what is sampled.
    own = base.generation_config
    base.generation_config = GenerationConfig(bos_token_id=own.bos_token_id, eos_token_id=own.eos_token_id)
    if adapter:
        return PeftModel.from_pretrained(base, str(adapter), is_trainable=True, torch_device="cpu").to(device)
    set_seed(job.recipe["seed"])
    settings = LoraConfig(
        r=job.recipe["rank"], lora_alpha=job.recipe["alpha"], target_modules=LINEAR_LAYERS, task_type="CAUSAL_LM"
    )
    return get_peft_model(base, settings).to(device)


def set_rope_base(model, base):
    """None leaves the model's own."""
    decoder = model.get_decoder()
    if base is None or decoder.config.rope_parameters["rope_theta"] == base:
        return
    decoder.config.rope_parameters["rope_theta"] = base
    # In place, since the processes have agreed on these very buffers.
    with torch.no_grad():
        for old, new in zip(decoder.rotary_emb.buffers(), type(decoder.rotary_emb)(decoder.config).buffers()):
            old.copy_(new)
