"""What a stage is, and what it is given to fit, place, save and load.

A stage is fitted once to a sample of the corpus and its topics. After that it *places* documents: it gives each one
its values for some columns of the `documents` table. CONTRIBUTING.md walks through adding one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.stages.shared.reference import Neighbours, Reference
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.text.tokens import Tokens
from sparktopics.topics.ids import Ids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary

if TYPE_CHECKING:  # loading a model does without the settings, which are slow to import
    from sparktopics.config.settings import Settings

Record = TypeVar("Record")
SomeStage = TypeVar("SomeStage", bound="Stage")


class Stage(ABC):
    """One fitted step after the topics, such as strays or clusters. Instances are immutable, and are pickled."""

    #: Its name in the progress log and in model.json.
    name: ClassVar[str]
    #: The settings, or sections of settings, whose change calls for fitting the stages again.
    settings: ClassVar[tuple[str, ...]] = ()

    @classmethod
    @abstractmethod
    def fit(cls, context: "FitContext") -> Self:
        """Fit the stage to `context.sample`, on the driver."""

    @property
    @abstractmethod
    def columns(self) -> dict[str, pa.DataType]:
        """The columns that it adds to `documents`, with their types."""

    @abstractmethod
    def place(self, batch: "Batch") -> dict[str, pa.Array]:
        """Return each of `columns` for a batch. A document's values must not depend on the others in the batch."""

    @abstractmethod
    def save(self, files: "ModelWriter") -> None:
        """Add all that `load` needs to the model's files."""

    @classmethod
    @abstractmethod
    def load(cls, files: "ModelReader", topics: Topics) -> Self:
        """Read back what `save` wrote for a model with these `topics`."""

    @property
    def needs_reference(self) -> bool:
        """Whether `place` reads `batch.neighbours`. The model keeps a reference set only if a stage does."""
        return False

    def tables(self, ids: Ids) -> dict[str, pa.Table]:
        """Return the small tables that it publishes, by name, with the lasting `ids` in place of any indices.

        This is called only on a stage that was just fitted. Until the next fit, each version copies its parent's.
        """
        return {}

    def keep_terms(self, kept: NDArray[np.intp], topics: Topics) -> Self:
        """Return the stage for a vocabulary that is cut down to the indices `kept`, where the topics are `topics`.

        Terms go when the last document that has them is deleted. A stage that holds anything by term must override
        this.
        """
        return self


def find_stage(stages: Iterable[Stage], kind: type[SomeStage]) -> SomeStage:
    """Return the one of `stages` that is a `kind`, or raise LookupError."""
    for stage in stages:
        if isinstance(stage, kind):
            return stage
    raise LookupError(f"The stage {kind.name} has not been fitted.")


@dataclass(frozen=True, eq=False)
class PreviousModel:
    """The last published model, and how its K' topics map to the K present ones."""

    vocabulary: Vocabulary
    stages: tuple[Stage, ...]
    sources: Integers  # K: the index of the previous topic that each one continues, or -1
    is_new_theme: NDArray[np.bool_]  # K: the topic was started from documents that fitted no previous topic
    transfer: NDArray[np.float64]  # K' x K: the share of each previous topic that went to each present one


@dataclass(frozen=True, eq=False)
class FitContext:
    """What a stage is fitted from."""

    sample: FittingSample
    settings: "Settings"
    #: Trains topic models of topics, with these numbers of topics, on the whole corpus. Both are finest first.
    train_upper_models: Callable[[tuple[int, ...]], tuple[Topics, ...]]
    fitted: tuple[Stage, ...] = ()  # the stages that are registered before this one
    previous: PreviousModel | None = None  # None in a new library
    changed_settings: frozenset[str] = frozenset()  # since `previous`; a dotted setting counts by its section
    from_scratch: bool = False  # the run starts afresh, and only passes ids on

    def warm_start(self, *unless_changed: str) -> PreviousModel | None:
        """Return the model to start from; None if there is none, or one of the named settings has changed."""
        if self.from_scratch or self.changed_settings.intersection(unless_changed):
            return None
        return self.previous


@dataclass(frozen=True, eq=False)
class Batch:
    """D documents to be placed, with all that the model has worked out about them before the stages run."""

    tokens: Tokens
    inferred: InferredBatch  # their term counts, tf-idf vectors and topic mixtures
    cosines: Floats  # D x K: to the topics' centroids
    neighbours: Neighbours | None  # in `reference`
    reference: Reference | None  # None unless a stage `needs_reference`
    vocabulary: Vocabulary
    topics: Topics
    languages: tuple[int, ...]  # the corpus's main ones
    ids: Ids  # a stage works with indices from 0, and publishes these lasting ids


class ModelWriter(Protocol):
    """The files under a version's `model/`, as a stage writes them. Names and keys are shared by all stages."""

    def add_record(self, record: Any) -> None:
        """Add the fields of a dataclass to model.json, as keys of its top level."""

    def add_sparse(self, name: str, matrix: CSR) -> None:
        """Store a sparse matrix in the folder `name`."""

    def add_dense(self, name: str, matrix: Floats) -> None:
        """Store a dense matrix in the folder `name`."""


class ModelReader(Protocol):
    """The same files, as a stage reads them: checked against their checksums, and in the present format."""

    def record(self, kind: type[Record]) -> Record:
        """Return the dataclass `kind`, filled from the keys of model.json that are its fields."""

    def has(self, name: str) -> bool:
        """Whether a matrix of this name was stored."""

    def sparse(self, name: str) -> CSR:
        """Return what `add_sparse` stored."""

    def dense(self, name: str) -> Floats:
        """Return what `add_dense` stored."""
