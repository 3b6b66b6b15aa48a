"""Nikon ND2."""

from pathlib import Path

import numpy as np

from askless.arrays import Array
from askless.errors import require
from askless.readers.images.formats.base import ImageFile, Scene, channels_last
from askless.readers.images.formats.units import pixel_size


class Nd2File(ImageFile):
    endings = (".nd2",)

    def __init__(self, file: Path) -> None:
        nd2 = self._nd2 = require("microscopy", "nd2", file.name).ND2File(file)
        size = {axis: nd2.sizes.get(axis, 1) for axis in "PTZCSYX"}
        self._frame_shape = [size[axis] for axis in "CYXS"]
        self._frames = {
            tuple(loops.get(axis, 0) for axis in "PTZ"): at
            for at, loops in enumerate(nd2.loop_indices or [{}])
        }
        channels = () if nd2.is_legacy else nd2.metadata.channels or ()
        names = tuple(each.channel.name for each in channels)
        stages = (loop.parameters.points for loop in nd2.experiment if loop.type == "XYPosLoop")
        points = dict(enumerate(point.name or "" for point in next(stages, ())))
        shape = size["Y"], size["X"], size["C"] * size["S"], size["T"], size["Z"]
        micrometres = None
        # A file that was never calibrated has 1 for its size.
        if channels and all(channels[0].volume.axesCalibrated[:2]):
            width, height, _ = channels[0].volume.axesCalibration
            micrometres = pixel_size((width, "um"), (height, "um"))
        self.scenes = [
            Scene(
                *shape,
                names,
                nd2.is_rgb and size["C"] == 1,
                name=points.get(at, ""),
                pixel_size=micrometres,
            )
            for at in range(size["P"])
        ]

    def read(self, scene: int, time: int, plane: int) -> Array:
        frame = np.array(self._nd2.read_frame(self._frames[scene, time, plane]))
        return channels_last(frame.reshape(self._frame_shape), "CYXS")

    def close(self) -> None:
        self._nd2.close()
