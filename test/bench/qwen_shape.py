"""Writes a model of Qwen3-0.6B's shape with random weights: qwen_shape.py TOKENIZER_FOLDER OUT_FOLDER."""

import sys

import torch
from transformers import AutoTokenizer, Qwen3Config, Qwen3ForCausalLM

source, out = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(source)
config = Qwen3Config(
    hidden_size=1024,
    intermediate_size=3072,
    num_hidden_layers=28,
    num_attention_heads=16,
    num_key_value_heads=8,
    head_dim=128,
    vocab_size=151936,
    max_position_embeddings=40960,
    tie_word_embeddings=True,
    rope_parameters={"rope_type": "default", "rope_theta": 1e6},
    eos_token_id=tokenizer.eos_token_id,
)
torch.manual_seed(0)
Qwen3ForCausalLM(config).to(torch.bfloat16).save_pretrained(out)
tokenizer.save_pretrained(out)
