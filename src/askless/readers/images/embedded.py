"""Images whose files lie within the table itself, as text in base 64."""

import base64
import io
from contextlib import closing
from dataclasses import dataclass

from askless.arrays import Floats
from askless.readers.images.formats.base import check_size
from askless.readers.images.formats.common import CommonFile
from askless.readers.images.formats.files import scaled
from askless.sources.images import EMBEDDED, BadImage, Images, Item


@dataclass
class EmbeddedImages(Images):
    def field(self, item: Item) -> Floats:
        try:
            with closing(CommonFile(io.BytesIO(base64.b64decode(item[EMBEDDED])))) as image:
                check_size(*image.scenes[0][:2])
                return scaled(image.read(0, 0, 0))
        except Exception as error:  # Each decoder has errors of its own.
            raise BadImage("This item's image is damaged.") from error

    def has_changed(self, item: Item, since: int) -> bool:
        return False
