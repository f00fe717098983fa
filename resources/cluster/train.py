"""Trains the job in this folder. README.md says how to launch it."""

import argparse
import os
import sys
from pathlib import Path


def positive(text):
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("it must be a whole number above 0")
    return int(text)


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", help="another place of the same model: a folder or a Hub repository")
    parser.add_argument("--micro-batch", type=positive, default=4, help="rows that a process trains on at once")
    parser.add_argument("--sampling-batch", type=positive, default=64, help="replies that a process writes at once")
    parser.add_argument("--precision", choices=["bf16", "fp32"], help="default: bf16 where a GPU has it")
    parser.add_argument("--save-minutes", type=positive, default=10, help="between checkpoints")
    parser.add_argument("--stop-after", type=positive, metavar="STEP", help="saves and stops there")
    return parser.parse_args()


def main():
    options = read_options()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from whetstone_job.folder import Job, JobError

    try:
        # Read first, since the libraries take a while to load.
        job = Job(Path(__file__).resolve().parent)
        from whetstone_job.run import run

        run(job, options)
    except JobError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
