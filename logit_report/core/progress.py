"""How long work says what it is doing, and what remains. Unless its thread is `watched`, nothing is told."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from time import monotonic
from typing import NamedTuple, TypeVar

from ..i18n.messages import Message

T = TypeVar("T")


class Stage(Enum):
    READING = Message("progress.reading")
    FITTING = Message("progress.fitting")
    INTERVALS = Message("progress.intervals")
    VALIDATING = Message("progress.validating")
    CHECKING = Message("progress.checking")
    FURTHER = Message("progress.further")
    SCORING = Message("progress.scoring")
    WRITING = Message("progress.writing")


ANALYSIS = tuple(stage for stage in Stage if stage is not Stage.SCORING)
VALIDATION = (Stage.READING, Stage.VALIDATING, Stage.WRITING)
SCORING = (Stage.READING, Stage.SCORING)


class Progress(NamedTuple):
    work: Message
    stage: int  # from 1
    stages: int
    done: int = 0
    total: int = 0  # of the work's like pieces; 0 where they are not counted
    seconds_left: float | None = None  # of these pieces, at their pace so far

    @classmethod
    def at(cls, stage: Stage, stages: Sequence[Stage]) -> Progress:
        return cls(stage.value, stages.index(stage) + 1, len(stages))

    @property
    def share(self) -> float:
        """Of the whole, taking the stages as equal."""
        return (self.stage - 1 + self.done / (self.total or 1)) / self.stages

    @property
    def message(self) -> Message:
        work = self.work
        if self.seconds_left is not None:
            left = max(1, self.seconds_left)
            work = Message("progress.timed", work=work, done=self.done, total=self.total, left=left)
        elif self.total:
            work = Message("progress.counted", work=work, done=self.done, total=self.total)
        return Message("progress.staged", work=work, stage=self.stage, stages=self.stages)


@dataclass
class _Watch:
    hear: Callable[[Progress], None]
    stages: Sequence[Stage]
    now: Progress
    # Held while pieces are counted. A count within a count is not told.
    counting: threading.Lock = field(default_factory=threading.Lock)


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watched(hear: Callable[[Progress], None], stages: Sequence[Stage]) -> Iterator[None]:
    """`hear` is told how the work in this block goes, from any thread. It may raise, to stop the work."""
    token = _watch.set(_Watch(hear, stages, Progress.at(stages[0], stages)))
    try:
        announce(stages[0])
        yield
    finally:
        _watch.reset(token)


def announce(stage: Stage) -> None:
    if watch := _watch.get():
        watch.now = Progress.at(stage, watch.stages)
        watch.hear(watch.now)


@contextmanager
def counting(total: int, work: Message | None = None) -> Iterator[Callable[[int], None]]:
    """For a block that does so many like pieces of the stage's work, or of this.

    It yields a function to call with how many more are done.
    """
    watch = _watch.get()
    if watch is None or total < 2 or not watch.counting.acquire(blocking=False):
        yield lambda count: None
        return
    began, counts = monotonic(), list[int]()

    def advance(count: int) -> None:
        counts.append(count)  # unlike a running sum, this is safe in several threads
        done = sum(counts)
        left = (monotonic() - began) * (total / done - 1) if done else None
        watch.hear(watch.now._replace(work=work or watch.now.work, done=done, total=total, seconds_left=left))

    try:
        advance(0)
        yield advance
    finally:
        watch.counting.release()
    watch.hear(watch.now)


def counted(pieces: Collection[T], work: Message | None = None) -> Iterator[T]:
    """The pieces of a loop, each counted as done when the next is asked for."""
    with counting(len(pieces), work) as advance:
        for piece in pieces:
            yield piece
            advance(1)
