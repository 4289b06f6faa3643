"""The annotators. Each changes a cassis Cas and returns it; running one twice adds nothing."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cas_annotators.dialects.recognise import open_cas
from cas_annotators.errors import InputError
from cas_annotators.settings import AnyPath, Settings
from cas_annotators.steps import Steps

if TYPE_CHECKING:
    from cassis import Cas


class Annotator:
    """Runs steps on the annotated view of a Cas. It can be pickled, and can serve in cTAKES' Python bridge."""

    def __init__(
        self, settings: Settings, *, finds: bool = False, links: bool = False, linking: Settings | None = None
    ) -> None:
        self.settings = settings
        self._steps = Steps(settings, finds, links, linking)

    def process(self, cas: "Cas") -> "Cas":
        """Add to `cas`, and return it."""
        if self.settings.redo:
            with open_cas(cas) as dialect:
                dialect.clear()
        with open_cas(cas) as dialect:
            dialect.write(*self._steps.run(dialect.note), with_view=self.settings.view)
        return cas

    # What else the bridge calls. The options are the constructor's, which also loads the models, so nothing is to do.

    def declare_params(self, arg_parser: object) -> None:
        """For cTAKES' Python bridge."""

    def init_params(self, arg_parser: object) -> None:
        """For cTAKES' Python bridge."""

    def initialize(self) -> None:
        """For cTAKES' Python bridge."""

    def collection_process_complete(self) -> None:
        """For cTAKES' Python bridge."""

    def handle_exception(self, thrower: object, exceptable: object, initializing: bool = False) -> None:
        """For cTAKES' Python bridge."""


class EllipsisAnnotator(Annotator):
    """Adds the entities that coordinations elide: "breast cancer" for "breast and ovarian cancer"."""

    def __init__(
        self,
        *,
        method: str = "default",
        model: AnyPath | None = None,
        vectors: AnyPath | None = None,
        knowledge: AnyPath | None = None,
    ) -> None:
        super().__init__(
            Settings(ellipsis_method=method, model=model, vectors=vectors, knowledge=knowledge), finds=True
        )


class CoreferenceAnnotator(Annotator):
    """Links the mentions that name one thing. Run it after `EllipsisAnnotator`, so that readings are linked too."""

    def __init__(
        self, *, method: str = "default", model: AnyPath | None = None, knowledge: AnyPath | None = None
    ) -> None:
        super().__init__(Settings(coreference_method=method, model=model, knowledge=knowledge), links=True)


class ConceptAnnotator(Annotator):
    """Gives the readings that lack a concept one from a dictionary, whose semantic type then decides their type.

    Readings that cut apart one of the dictionary's terms are withdrawn. Our chains are then linked again, with the
    options of `coreference` if it is given.
    """

    def __init__(
        self,
        dictionary: AnyPath | Iterable[AnyPath],
        *,
        knowledge: AnyPath | None = None,
        coreference: CoreferenceAnnotator | None = None,
    ) -> None:
        settings = Settings(dictionary=dictionary, knowledge=knowledge)
        if not settings.dictionary:
            raise InputError("dictionary must be a path, or a list of at least one")
        super().__init__(settings, linking=coreference.settings if coreference else None)


class ReadingsViewAnnotator(Annotator):
    """Adds the view `Readings`, in which cTAKES' dictionary lookup can find the readings' concepts."""

    def __init__(self) -> None:
        super().__init__(Settings(view=True))
