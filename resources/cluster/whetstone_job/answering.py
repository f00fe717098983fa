"""Has the model answer prompts, and scores its replies and its loss."""

from dataclasses import dataclass
from statistics import fmean

import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from transformers import GenerationConfig
from trl.trainer.utils import pad

from .rewards import Attempt, Score, scorer_of
from .rewards.javascript import trim_start

IGNORED_LABEL = -100
HEAD_TOKENS = 512
GREEDY = {"do_sample": False}
THINK_OPEN, THINK_CLOSE = "<think>", "</think>"


@dataclass
class Reply:
    tokens: list
    text: str
    cut_off: bool
    score: Score


def sampling(temperature, top_p, top_k=0):
    return {"do_sample": True, "temperature": float(temperature), "top_p": float(top_p), "top_k": top_k}


def chunks(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def own_share(count):
    """The places, among so many things, that are this process's."""
    state = PartialState()
    return range(state.process_index, count, state.num_processes)


def from_all(own):
    """What every process has made of its share, in the order of the whole."""
    shares = gather_object([own])
    return [shares[place % len(shares)][place // len(shares)] for place in range(sum(map(len, shares)))]


def after_reasoning(text, opened_by_prompt):
    if not opened_by_prompt and not trim_start(text).startswith(THINK_OPEN):
        return text
    return text.partition(THINK_CLOSE)[2].lstrip("\n")


class Answerer:
    def __init__(self, job, tokenizer, batch):
        self.tokenizer = tokenizer
        self.batch = batch
        self.score = scorer_of(job.record["reward"])
        self.ends = job.tokens["ends"]
        self.unspoken = set(job.tokens["unspoken"])

    def replies(self, model, rows, decoding):
        model.eval()
        return [reply for some in chunks(rows, self.batch) for reply in self._replies_at_once(model, some, decoding)]

    def _replies_at_once(self, model, rows, decoding):
        prompts = [torch.tensor(row["prompt"], device=model.device) for row in rows]
        tokens = pad(prompts, self.tokenizer.pad_token_id, "left")
        settings = GenerationConfig(
            max_new_tokens=max(row["maxNewTokens"] for row in rows),
            eos_token_id=self.ends,
            pad_token_id=self.tokenizer.pad_token_id,
            use_cache=True,
            **decoding,
        )
        mask = pad([torch.ones_like(prompt) for prompt in prompts], 0, "left")
        written = model.generate(input_ids=tokens, attention_mask=mask, generation_config=settings)
        return [self._reply(row, own) for row, own in zip(rows, written[:, tokens.size(1) :].tolist())]

    def _reply(self, row, written):
        written = written[: row["maxNewTokens"]]
        end = next((place for place, token in enumerate(written) if token in self.ends), None)
        tokens = written if end is None else written[: end + 1]
        spoken = [token for token in written[:end] if token not in self.unspoken]
        text = after_reasoning(self.tokenizer.decode(spoken, clean_up_tokenization_spaces=False), row["opensReasoning"])
        attempt = Attempt(row["question"], row["reference"], text, len(tokens), cut_off=end is None)
        return Reply(tokens, text, attempt.cut_off, self.score(attempt))

    def mean_score(self, model, rows, decoding):
        """Over all processes: the mean reward, and each row's reply."""
        replies = from_all(self.replies(model, [rows[place] for place in own_share(len(rows))], decoding))
        return fmean(reply.score.reward for reply in replies), replies


@torch.no_grad()
def loss_of(model, sequence):
    """Its sum, and the tokens that it is over. The head takes a slice at a time, so that long rows fit."""
    tokens, labels = (torch.tensor(sequence[key], device=model.device) for key in ("input_ids", "labels"))
    hidden = model.get_decoder()(input_ids=tokens[None], use_cache=False).last_hidden_state[0]
    trained = labels[1:] != IGNORED_LABEL
    head = model.get_output_embeddings()
    slices = zip(hidden[:-1][trained].split(HEAD_TOKENS), labels[1:][trained].split(HEAD_TOKENS))
    losses = [torch.nn.functional.cross_entropy(head(some).float(), wanted, reduction="sum") for some, wanted in slices]
    return float(sum(losses)), int(trained.sum())


def mean_loss(model, rows):
    """Over all processes: the mean over all trained tokens, and each row's own."""

    def over(pairs):
        return sum(loss for loss, _ in pairs) / sum(count for _, count in pairs)

    model.eval()
    own = [[loss_of(model, sequence) for sequence in rows[place]["sequences"]] for place in own_share(len(rows))]
    by_row = from_all(own)
    return over([pair for pairs in by_row for pair in pairs]), [over(pairs) for pairs in by_row]
