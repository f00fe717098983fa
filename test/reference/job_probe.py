"""Looks inside the program of an exported job: `job_probe.py FOLDER score`, or `job_probe.py FOLDER train OPTIONS`."""

import json
import os
import sys
from pathlib import Path

folder, task = Path(sys.argv[1]), sys.argv[2]
sys.dont_write_bytecode = True
sys.path.insert(0, str(folder))


def score():
    from whetstone_job.rewards import Attempt, scorer_of

    def scores(case):
        scorer = scorer_of(case["term"])
        fields = ("question", "reference", "text", "tokens", "cutOff")
        return [scorer(Attempt(*(attempt[name] for name in fields)))._asdict() for attempt in case["attempts"]]

    print(json.dumps([scores(case) for case in json.load(sys.stdin)]))


def train():
    """Trains as train.py does, and notes each step's groups in groups.jsonl."""
    import train as program
    from whetstone_job import reinforcement

    grade = reinforcement.grade

    def noting(groups, recipe):
        if os.environ.get("RANK", "0") == "0":
            with (folder / "groups.jsonl").open("a") as stream:
                print(json.dumps(groups, default=vars), file=stream)
        grade(groups, recipe)

    reinforcement.grade = noting
    sys.argv[1:] = sys.argv[3:]
    program.main()


{"score": score, "train": train}[task]()
