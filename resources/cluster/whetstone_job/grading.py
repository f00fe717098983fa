"""Decides what each reply of a batch teaches. Every process does this for all replies, and finds the same."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean, stdev

EPSILON = 1e-6
# Weighted sums may differ by rounding.
SAME = 1e-9


@dataclass
class Rollout:
    tokens: list
    cut_off: bool
    reward: float
    components: dict = field(default_factory=dict)
    failed: bool = False
    # The process that sampled it, and will train on it.
    process: int = 0
    entropy: float = 0.0
    divergence: float | None = None
    advantage: float = 0.0
    # Whether the update is averaged over it, as it may be even without a gradient.
    counts: bool = False


@dataclass
class Group:
    row: dict
    replies: list

    def __post_init__(self):
        # A failure's 0 would be the best of a group of negative rewards.
        lowest = min(reply.reward for reply in self.replies)
        for reply in self.replies:
            reply.reward = lowest if reply.failed else reply.reward

    @property
    def is_flat(self):
        rewards = [reply.reward for reply in self.replies]
        return max(rewards) - min(rewards) < SAME


def prompts_to_refill(groups, batch):
    """DAPO's dynamic sampling: how many fresh prompts should fill the batch, going by those so far."""
    useful = sum(not group.is_flat for group in groups)
    if useful >= batch:
        return 0
    return min(3 * batch, math.ceil((batch - useful) * len(groups) / useful)) if useful else 3 * batch


def shaped_rewards(group, recipe):
    """DAPO's overlong shaping: they fall by 1 over the last tokens before the limit."""
    limit = group.row["maxNewTokens"]
    buffer = recipe["overlong"] * limit / recipe["maxNewTokens"]
    return [
        reply.reward + (min(0, (limit - buffer - len(reply.tokens)) / buffer) if buffer else 0)
        for reply in group.replies
    ]


def grade(groups, recipe):
    kept = [group for group in groups if not group.is_flat][: recipe["batch"]] if recipe["resample"] else groups
    shaped = [shaped_rewards(group, recipe) for group in kept]
    of_task = defaultdict(list)
    for group, rewards in zip(kept, shaped):
        of_task[group.row.get("task")] += rewards
    task_spreads = {task: stdev(rewards) for task, rewards in of_task.items()}

    for group, rewards in zip(kept, shaped):
        spread = task_spreads[group.row.get("task")] if recipe["advantage"] == "task" else stdev(rewards)
        centre, unit = fmean(rewards), 1 if recipe["advantage"] == "unscaled" else spread + EPSILON
        for reply, reward in zip(group.replies, rewards):
            reply.advantage = 0.0 if abs(reward - centre) < SAME else (reward - centre) / unit
            reply.counts = not (reply.cut_off and recipe["cutOff"] == "skip")


def has_gradient(reply, recipe):
    return reply.counts and (reply.advantage != 0 or recipe["kl"] > 0)


def deal(groups, recipe):
    """The groups of each update. With fewer that teach than there are updates, there are fewer parts."""

    def teaches(group):
        return any(has_gradient(reply, recipe) for reply in group.replies)

    ordered = sorted(groups, key=lambda group: not teaches(group))
    count = min(recipe["updates"], sum(map(teaches, groups)))
    return [ordered[part::count] for part in range(count)]


def means_by_name(pairs):
    values = defaultdict(list)
    for name, value in pairs:
        values[name].append(value)
    return {name: fmean(own) for name, own in values.items()}


def measures_of(groups):
    """Over all that was sampled, so that dynamic sampling does not flatter them."""
    replies = [reply for group in groups for reply in group.replies]
    by_task = [(group.row["task"], reply.reward) for group in groups if "task" in group.row for reply in group.replies]
    written = sum(len(reply.tokens) for reply in replies)
    return {
        "tokens": written + sum(len(group.row["prompt"]) * len(group.replies) for group in groups),
        "reward": fmean(reply.reward for reply in replies),
        "taskRewards": means_by_name(by_task) or None,
        "componentRewards": means_by_name(pair for reply in replies for pair in reply.components.items()),
        "entropy": fmean(reply.entropy for reply in replies),
        "gate": "open",
        "kl": None if replies[0].divergence is None else sum(reply.divergence for reply in replies) / written,
        "replyLength": written / len(replies),
        "flatShare": fmean(group.is_flat for group in groups),
        "cutOffShare": fmean(reply.cut_off for reply in replies),
        "rewardFailures": sum(reply.failed for reply in replies),
    }
