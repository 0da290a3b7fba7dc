"""The training loop. An epoch depends on the seed and its number alone, so a run can resume exactly."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from edge_agent.errors import InputError
from edge_agent.types import Ints
from trainer.images.augment import augment
from trainer.images.checkpoint import Checkpoint, Epoch
from trainer.images.crops import Crops
from trainer.images.lesson import Lesson
from trainer.images.networks import keras
from trainer.images.options import Recipe

_BATCH = 16
_PICTURES_SHOWN = 20_000  # in a whole run, by default; three times as many from a random start
_EPOCHS = (10, 40)
_WARM_UP = 0.08  # of the steps


def planned_epochs(recipe: Recipe, pictures: int) -> int:
    usual = int(np.clip(round(_PICTURES_SHOWN / pictures), *_EPOCHS))
    return recipe.epochs or (usual if recipe.pretrained else 3 * usual)


def train(
    model: Any,
    recipe: Recipe,
    lesson: Lesson,
    checkpoint: Checkpoint | None = None,
    tell: Callable[[str], None] = lambda _: None,
) -> list[Epoch]:
    """Leaves the model with the weights of its best epoch on the validation pictures."""
    training, validation = lesson.split.training, lesson.split.validation
    measuring = lesson.labels.values is not None
    targets = lesson.labels.targets(lesson.truth).astype(np.float32)
    epochs, batches = planned_epochs(recipe, len(training)), math.ceil(len(training) / _BATCH)
    warm_up = math.ceil(_WARM_UP * epochs * batches)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, max(1, epochs * batches - warm_up), warmup_target=recipe.learning_rate, warmup_steps=warm_up
    )
    loss = _ordered_loss if measuring else _cross_entropy
    trainee = keras.Model(model.input, model.output)  # so that `model` is saved without an optimizer
    trainee.compile(keras.optimizers.Adam(rate, global_clipnorm=5.0), loss)
    trainee.optimizer.build(trainee.trainable_variables)
    state = [*trainee.variables, *trainee.optimizer.variables]

    history, best = checkpoint.restore(state) if checkpoint else ([], [])
    if history:
        tell(f"Resuming after epoch {len(history)}.")
    while len(history) < epochs and _since_best(history) < recipe.patience:
        random = np.random.default_rng([recipe.seed, len(history)])
        losses = []
        for batch in np.array_split(random.permutation(training), batches):
            pictures = [augment(lesson.crops[i], random, measuring=measuring) for i in batch]
            losses.append(trainee.train_on_batch(np.array(pictures, np.float32), targets[batch]))
        training_loss = float(np.mean(losses))
        logits = predict(model, lesson.crops, validation)
        if not np.isfinite(logits).all():
            raise InputError("The training diverged. Give a lower --learning-rate.")
        accuracy = float(np.mean(logits.argmax(axis=1) == lesson.labels.classes(lesson.truth[validation])))
        history.append(Epoch(training_loss, float(np.mean(loss(targets[validation], logits))), accuracy))
        if _since_best(history) == 0:
            best = model.get_weights()
        if checkpoint:
            checkpoint.save(state, history, best)
        tell(
            f"Epoch {len(history)} of {epochs}: loss {training_loss:.3f}, "
            f"on validation {history[-1].validation_loss:.3f} and {100 * accuracy:.1f} % right"
        )
    model.set_weights(best)
    return history


def predict(model: Any, crops: Crops, numbers: Ints) -> Any:
    """The model's output, or its outputs by name."""
    batches = np.array_split(numbers, math.ceil(len(numbers) / _BATCH))
    outputs = [model.predict_on_batch(np.asarray(crops[batch], np.float32)) for batch in batches]
    return keras.tree.map_structure(lambda *each: np.concatenate(each), *outputs)


def _since_best(history: list[Epoch]) -> int:
    return int(np.argmin([epoch.validation_loss for epoch in reversed(history)])) if history else 0


def _cross_entropy(targets: Any, logits: Any) -> Any:
    return keras.losses.categorical_crossentropy(targets, logits, from_logits=True)


def _ordered_loss(targets: Any, logits: Any) -> Any:
    """Cross-entropy alone finds a far miss no worse than a near one."""
    apart = keras.ops.cumsum(keras.ops.softmax(logits) - targets, axis=-1)
    return _cross_entropy(targets, logits) + keras.ops.sum(apart**2, axis=-1)
