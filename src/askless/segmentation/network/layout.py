"""What the network takes and gives. Its training and its running both rely on this."""

# It takes three planes: grey and two of zeros; or nuclei, other stains and zeros; or red, green
# and blue. Their height and width are multiples of this.
SIDE_MULTIPLE = 32
# It gives maps with one value for each square of this many pixels a side.
STRIDE = 2

# Each of these has three maps: the log odds of being inside an object, and the flow down and to
# the right, which points to the object's centre. Where an image does not show both nuclei and the
# cells around them, the two are alike.
NUCLEI, CELLS = slice(0, 3), slice(3, 6)
# The base 2 logarithm of the usual diameter of the objects of NUCLEI, over REFERENCE_DIAMETER.
SIZE = 6
REFERENCE_DIAMETER = 20.0
# The log odds that the nuclei are in the second plane, and not the first.
SWAPPED = 7
MAPS = 8

# A plane is measured from its median, in units of the distance to the further of these quantiles.
EXTREMES = (0.003, 0.997)
