"""The encoders, in the order of their features. A new one is a file, and a line here."""

from askless.features.base import Encoder
from askless.features.categories import Categories
from askless.features.dates import Dates
from askless.features.morphology import Morphology
from askless.features.ngrams import NGrams
from askless.features.numbers import Numbers
from askless.features.projection import Sparse
from askless.features.sentences import Sentences

ENCODERS: tuple[type[Encoder], ...] = (
    Numbers,
    Categories,
    Dates,
    Sparse,
    Morphology,
    NGrams,
    Sentences,
)
