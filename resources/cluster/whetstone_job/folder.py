"""The job's files, as Whetstone writes and reads them."""

import hashlib
import json
import os

FORMAT = 1
COPY_AGAIN = "copy the whole folder again, or export the job anew"


class JobError(Exception):
    """One sentence for the user, which needs no stack trace."""


def read_json(file):
    try:
        return json.loads(file.read_text(encoding="utf-8"))
    except FileNotFoundError:
        raise JobError(f"{file} is missing; {COPY_AGAIN}.") from None
    except ValueError:
        raise JobError(f"{file} is not valid JSON; {COPY_AGAIN}.") from None


def write_atomically(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")
    with partial.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(file)


def without_none(record):
    return {key: value for key, value in record.items() if value is not None}


def write_record(file, record):
    write_atomically(file, json.dumps({"format": FORMAT, **without_none(record)}, indent=2, allow_nan=False).encode())


class Lines:
    """A JSONL file as a list, read a line at a time so that no process holds all the data."""

    def __init__(self, file):
        self.file = file
        self.offsets = [0]
        with file.open("rb") as stream:
            for line in stream:
                self.offsets.append(self.offsets[-1] + len(line))

    def __len__(self):
        return len(self.offsets) - 1

    def __getitem__(self, index):
        if not 0 <= index < len(self):
            raise IndexError(index)
        with self.file.open("rb") as stream:
            stream.seek(self.offsets[index])
            return json.loads(stream.readline())


class Job:
    def __init__(self, folder):
        self.record = read_json(folder / "job.json")
        if not isinstance(self.record, dict) or self.record.get("format") != FORMAT:
            raise JobError(f"{folder / 'job.json'} is not for this program; {COPY_AGAIN}.")
        data = folder / "data"
        for name, checksum in self.record["checksums"].items():
            expect_unchanged(data / name, checksum)

        self.recipe = self.record["recipe"]
        self.is_reinforcement = self.recipe["method"] not in ("sft", "cpt")
        self.tokens = read_json(data / "tokens.json")
        self.steps = Lines(data / "steps.jsonl")
        self.sequences = Lines(data / "sequences.jsonl")
        self.prompts = Lines(data / "prompts.jsonl")
        self.validation = Lines(data / "validation.jsonl")
        self.scored = Lines(data / "scored.jsonl")
        self.start = folder / "start" if self.record.get("parent") else None
        self.output = folder / "output"

    def step(self, number):
        """Steps count from 1."""
        return self.steps[number - 1]


def checksum_of(file):
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def expect_unchanged(file, checksum):
    if not file.is_file():
        raise JobError(f"{file} is missing; {COPY_AGAIN}.")
    if checksum_of(file) != checksum:
        raise JobError(f"{file} is not as it was exported; {COPY_AGAIN}.")
