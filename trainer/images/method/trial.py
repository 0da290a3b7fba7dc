"""One training as a task that any process or machine can do."""

import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from edge_agent.vision.readout import Gauge
from trainer.images.lesson import Lesson
from trainer.images.options import Recipe
from trainer.images.scores import confusion_matrix
from trainer.quiet_tensorflow import import_tensorflow

_ALONE = threading.Lock()  # Keras has one seed for a process, and a Dask worker may have several threads


@dataclass(frozen=True)
class Outcome:
    """Of the float network alone, as in the paper: no picture is flagged."""

    validation_accuracy: float
    validation_loss: float
    accuracy: float  # this and the rest are of the test pictures
    mean_error: float | None
    confusion: list[list[int]]
    parameters: int


def use_one_thread() -> None:
    """The last bit of a sum depends on the number of threads, and a training magnifies it."""
    with suppress(RuntimeError):  # TensorFlow is already at work in this process, and keeps its threads
        import_tensorflow().config.threading.set_intra_op_parallelism_threads(1)


def try_recipe(recipe: Recipe, weights: bytes | None, lesson: Lesson) -> Outcome:
    """`weights` is the content of the file that the recipe names, which another machine does not have."""
    with _ALONE:
        use_one_thread()
        return _train_and_test(recipe, weights, lesson)


def _train_and_test(recipe: Recipe, weights: bytes | None, lesson: Lesson) -> Outcome:
    from trainer.images import networks
    from trainer.images.train import predict, train

    networks.keras.utils.clear_session()
    labels, test = lesson.labels, lesson.split.test
    with tempfile.TemporaryDirectory() as folder:
        if weights and recipe.weights:
            file = Path(folder) / Path(recipe.weights).name
            file.write_bytes(weights)
            recipe = replace(recipe, weights=str(file))
        model = networks.build(recipe, len(labels.names))
    best = min(train(model, recipe, lesson), key=lambda epoch: epoch.validation_loss)
    logits, truth = predict(model, lesson.crops, test), lesson.truth[test]
    classes, answers = labels.classes(truth), logits.argmax(axis=1)
    return Outcome(
        best.validation_accuracy,
        best.validation_loss,
        float(np.mean(answers == classes)),
        float(np.abs(Gauge(labels.values).read(logits[:, None])[0] - truth).mean())
        if labels.values
        else None,
        confusion_matrix(classes, answers, len(labels.names)),
        int(model.count_params()),
    )
