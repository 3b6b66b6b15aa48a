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
from askless.features.registry import ENCODERS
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
    encoders = [
        encoder
        for each in ENCODERS
        if each.kind in roles.kinds
        for encoder in each.fit(sample, roles.kinds[each.kind], choices)
    ]
    roles.notes += [note for encoder in encoders for note in encoder.notes(sample)]
    embeddings = [encoder for encoder in encoders if encoder.is_embedding]
    for embedding in embeddings if len(embeddings) < len(encoders) else ():
        embedding.compress(sample_of(sample, SLOW_SAMPLE_ROWS), AXES_BESIDE_COLUMNS)
    offered = (n for n in source.user_columns if source.named or n not in source.reserved)
    fill = np.concatenate([_medians(encoder, sample) for encoder in encoders])
    transform = Transform(encoders, fill, [] if stays_sparse(source) else list(offered))
    if not roles.is_never_normalised:
        transform.normaliser = ToControls.fit_to(source, roles.normalised_by, transform.filled)
    if isinstance(own := transform.normaliser, ToControls):
        roles.controls = own.controls
        roles.notes += [
            f"Each {roles.normalised_by or 'plate'} is normalised to its negative controls,"
            f" by the column {own.controls} (--normalise-by none).",
            *own.notes(),
        ]
    elif roles.normalised_by:
        transform.normaliser = Normaliser.fit(source, roles.normalised_by, transform.filled)
    roles.models = [encoder.pretrained for encoder in encoders if encoder.pretrained]
    roles.models += [roles.network.name] if roles.network else []
    return transform, roles


def _medians(encoder: Encoder, sample: Source) -> Floats:
    if not encoder.has_gaps:
        return np.zeros(encoder(sample.take([0])).shape[1], "f4")
    rows = SAMPLE_VALUES // 10 // len(sample.columns) + 9
    return encoder.medians(sample_of(sample, rows))
