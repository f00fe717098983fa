"""What the job has done so far: its metrics, its latest checkpoint and the adapters that are kept."""

import json
import os
import shutil
from dataclasses import asdict, dataclass

from .folder import JobError, checksum_of, read_json, without_none, write_atomically, write_record

ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
# Written after all else, so a checkpoint that has it is whole.
PROGRESS_FILE = "progress.json"


@dataclass
class Progress:
    job: str
    step: int = 0
    starting: dict | None = None
    best: dict | None = None
    validated: list | None = None
    validations_since_best: int = 0

    def note_validation(self, outcome, rows):
        """Scores often tie. The later model has seen more, so it is kept, but a tie is no gain."""

        def merit(of):
            return of["score"] if "score" in of else -of["loss"]

        gain = merit(outcome) - merit(self.best) if self.best else float("inf")
        if gain > 0 or (gain == 0 and "score" in outcome):
            self.best, self.validated = {"step": self.step, **outcome}, rows
        self.validations_since_best = 0 if gain > 0 else self.validations_since_best + 1

    @property
    def kept_step(self):
        return self.best["step"] if self.best else self.step


class Output:
    """Every process reads it, and only the first may call the methods that write."""

    def __init__(self, job):
        self.job = job
        self.checkpoints = job.output / "checkpoints"
        self.metrics = job.output / "metrics.jsonl"
        self.outcome = job.output / "outcome.json"
        saved = [(read_json(file), file.parent) for file in self.checkpoints.glob(f"*/*/{PROGRESS_FILE}")]
        records = [record for record, _ in saved] + ([read_json(self.outcome)] if self.outcome.exists() else [])
        if any(record.get("job") != job.record["job"] for record in records):
            raise JobError(f"{job.output} is the output of another job; move it away to begin this one.")
        fresh = ({"job": job.record["job"]}, None)
        record, self.checkpoint = max(saved, key=lambda pair: pair[0]["step"], default=fresh)
        self.progress = Progress(**{key: value for key, value in record.items() if key != "format"})

    def adapter(self, step):
        return self.job.output / "adapters" / f"step-{step}"

    def adapter_checksums(self):
        files = (self.job.output / "adapters").glob("step-*/adapter_model.safetensors")
        return {file.parent.name: checksum_of(file) for file in files}

    def rewind(self):
        """Forgets the steps after the checkpoint, which are about to be taken again."""
        lines = self.metrics.read_bytes().splitlines(keepends=True) if self.metrics.exists() else []
        if len(lines) < self.progress.step:
            raise JobError(f"{self.metrics} lacks steps that were taken; restore it, or delete {self.job.output}.")
        write_atomically(self.metrics, b"".join(lines[: self.progress.step]))
        self._prune()

    def add_metric(self, metric):
        with self.metrics.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(without_none(metric), allow_nan=False) + "\n")
            stream.flush()
            os.fsync(stream.fileno())

    def seal(self):
        """Declares the checkpoint that the trainer has just written whole, and drops what it replaces."""
        for name in ADAPTER_FILES:
            write_atomically(self.adapter(self.progress.step) / name, (self.checkpoint / name).read_bytes())
        for file in self.checkpoint.iterdir():
            with file.open("rb") as stream:
                os.fsync(stream.fileno())
        write_record(self.checkpoint / PROGRESS_FILE, asdict(self.progress))
        self._prune()

    def _is_kept(self, step):
        progress = self.progress
        return step <= progress.step and (step in (progress.step, progress.kept_step) or self.job.step(step)["isKept"])

    def _prune(self):
        for folder in self.checkpoints.glob("*/checkpoint-*"):
            if folder != self.checkpoint:
                (folder / PROGRESS_FILE).unlink(missing_ok=True)
                shutil.rmtree(folder)
        for folder in (self.job.output / "adapters").glob("step-*"):
            if not self._is_kept(int(folder.name.removeprefix("step-"))):
                shutil.rmtree(folder)
