"""What each file in frameworks/ provides."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from recording.case import Array, Case
from recording.draw import Draw
from recording.modules import recorder_modules

Call = Callable[[], Any]


@dataclass(frozen=True)
class Variant:
    """One version or build of a framework, recorded to golden/FRAMEWORK/NAME.json."""

    name: str
    environment: str
    requirements: tuple[str, ...] = ()  # Each as package==version.
    cases: int = 200  # How many to draw; 0 where there are only fixed cases.
    evidence: str = "recorded"  # Or "documented": the real framework is not what runs.
    settings: dict[str, Any] = field(default_factory=dict)  # For the recorder's own use.
    bare: tuple[str, ...] = ()  # Installed after the requirements, without its own dependencies.
    variables: dict[str, str] = field(default_factory=dict)  # Set in the recording process.
    on_cuda: bool = False  # Recorded with `--device cuda`, in place of the others.


@dataclass(frozen=True)
class Library:
    """What ran, as it reports itself."""

    version: str
    build: str
    call: str


@dataclass(frozen=True)
class Rejected:
    """The framework refused the request."""

    reason: str


class Recorder(ABC):
    """Calls one real framework, and never halfpixel.

    Import the framework inside the methods: the class is loaded before its environment exists.
    """

    variants: ClassVar[Sequence[Variant]]
    # The exceptions by which the framework refuses a request. Any other stops the recording.
    rejections: tuple[type[BaseException], ...] = (ValueError, TypeError, RuntimeError)
    takes_device: ClassVar[bool] = False

    def __init__(self, variant: Variant, device: str) -> None:
        self.variant = variant
        self.device = device

    @abstractmethod
    def library(self) -> Library: ...

    def fixed_cases(self) -> Iterable[Case]:
        """Cases that every recording holds: known quirks, official tests, worked examples."""
        return ()

    def draw(self, draw: Draw) -> Case:
        """One random case."""
        raise NotImplementedError

    def run(self, case: Case, x: Array) -> Array:
        """The framework's result for the input x, in x's layout."""
        raise NotImplementedError

    def prepare(self, case: Case, x: Array) -> Call:
        """What a benchmark times: `run` without its setup, and without converting arrays."""
        return lambda: self.run(case, x)

    def run_all(self, cases: Sequence[Case]) -> Iterable[Array | Rejected]:
        """Override this instead of `run` to hand a whole batch to a program or a browser."""
        for case in cases:
            x = case.input()
            try:
                yield self.run(case, x)
            except self.rejections as error:
                yield Rejected(" ".join(str(error).split()) or type(error).__name__)


def load_recorder(framework: str) -> type[Recorder]:
    module = importlib.import_module(recorder_modules()[framework])
    recorder: type[Recorder] = module.RECORDER
    return recorder
