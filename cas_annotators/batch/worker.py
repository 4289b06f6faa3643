"""A worker process of `enrich`."""

import gc
from collections.abc import Callable
from typing import Any

from cas_annotators.batch.jobs import Answer, Job, Receipt
from cas_annotators.batch.recipe import from_json
from cas_annotators.workers.pool import serve


def _load(setup: dict[str, Any]) -> Callable[[list[Any]], Answer]:
    gc.disable()  # loading makes no garbage to speak of
    from cas_annotators.batch.enriching import answer  # here, so that a broken install is reported
    from cas_annotators.pipeline import Pipeline

    pipeline = Pipeline(from_json(setup["settings"]))
    gc.freeze()  # the models stay to the end, so the collector need not visit them again
    gc.enable()

    def work(fields: list[Any]) -> Answer:
        job = Job(*fields)
        return answer(job._replace(receipt=job.receipt and Receipt(*job.receipt)), pipeline, setup["recipe"])

    return work


if __name__ == "__main__":
    serve(_load)
