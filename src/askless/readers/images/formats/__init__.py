"""The formats of image files. A new one is an `ImageFile` in a file here, and a line in FORMATS."""

from askless.readers.images.formats.base import ImageFile, Scene
from askless.readers.images.formats.common import CommonFile
from askless.readers.images.formats.czi import CziFile
from askless.readers.images.formats.lif import LifFile
from askless.readers.images.formats.nd2 import Nd2File
from askless.readers.images.formats.ome_zarr import OmeZarr
from askless.readers.images.formats.tiff import TiffFile

FORMATS: tuple[type[ImageFile], ...] = (
    CommonFile,
    TiffFile,
    OmeZarr,
    CziFile,
    Nd2File,
    LifFile,
)
IMAGE_ENDINGS = tuple(ending for each in FORMATS for ending in each.endings)
# A file of one of these is a microscope's whole acquisition, and never an image that came along.
ACQUISITION_ENDINGS = (
    *(".ome.tif", ".ome.tiff"),
    *(ending for each in FORMATS if each not in (CommonFile, TiffFile) for ending in each.endings),
)

__all__ = ["ACQUISITION_ENDINGS", "FORMATS", "IMAGE_ENDINGS", "ImageFile", "Scene"]
