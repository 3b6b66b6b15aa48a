"""Fitting a transform on a sample of the data."""

from collections.abc import Mapping

import numpy as np

from askless.arrays import Floats
from askless.features.base import Choices, Encoder
from askless.features.choosing import (
    SAMPLE_VALUES,
    ColumnRoles,
    choose_columns,
    sample_of,
    stays_sparse,
)
from askless.features.leaks import Given
from askless.features.network.choice import choose_network
from askless.features.normalising import Normaliser
from askless.features.registry import fit_encoders
from askless.features.to_controls import ToControls
from askless.features.transform import Transform
from askless.sources import Source
from askless.sources.unused import Unused

SLOW_SAMPLE_ROWS = 300
AXES_BESIDE_COLUMNS = 48


def fit_transform(
    source: Source, reserved: Mapping[str, Unused], choices: Choices, given: Given
) -> tuple[Transform, ColumnRoles]:
    sample, roles = choose_columns(source, reserved, choices, given)
    roles.network = choose_network(choices, sample, has_images="pictures" in roles.kinds)
    encoders = fit_encoders(sample, roles.kinds, choices)
    roles.notes += [note for encoder in encoders for note in encoder.notes(sample)]
    embeddings = [encoder for encoder in encoders if encoder.is_embedding]
    if len(embeddings) < len(encoders):
        for embedding in embeddings:
            embedding.compress(sample_of(sample, SLOW_SAMPLE_ROWS), AXES_BESIDE_COLUMNS)
    offered = (n for n in source.user_columns if source.named or n not in source.reserved)
    fill = np.concatenate([_medians(encoder, sample) for encoder in encoders])
    transform = Transform(encoders, fill, [] if stays_sparse(source) else list(offered))
    transform.normaliser = _fit_normaliser(source, transform, roles)
    roles.models = [encoder.pretrained for encoder in encoders if encoder.pretrained]
    if roles.network:
        roles.models.append(roles.network.name)
    return transform, roles


def _fit_normaliser(source: Source, transform: Transform, roles: ColumnRoles) -> Normaliser | None:
    """Normalise to controls where there are some, which is noted in `roles`, or else by groups."""
    if roles.is_never_normalised:
        return None
    if to_controls := ToControls.fit_to(source, roles.normalised_by, transform.filled):
        roles.controls = to_controls.controls
        roles.notes += [
            f"Each {roles.normalised_by or 'plate'} is normalised to its negative controls,"
            f" by the column {to_controls.controls} (--normalise-by none).",
            *to_controls.notes(),
        ]
        return to_controls
    if roles.normalised_by:
        return Normaliser.fit(source, roles.normalised_by, transform.filled)
    return None


def _medians(encoder: Encoder, sample: Source) -> Floats:
    if not encoder.has_gaps:
        return np.zeros(encoder(sample.take([0])).shape[1], "f4")
    rows = SAMPLE_VALUES // 10 // len(sample.columns) + 9
    return encoder.medians(sample_of(sample, rows))
