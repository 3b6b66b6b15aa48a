"""What the names of channels say."""

import re

NUCLEAR_STAIN = re.compile(
    r"dapi|hoechst|draq|sytox|to-?pro|(?<![a-z])(h2b|dna(?![a-z])|nuc(le(i|us|ar))?(?![a-z]))"
    r"|(?-i:[a-z](DNA|Nuc(lei|leus)?)(?<!mtDNA)(?![a-z]))",
    re.IGNORECASE,
)
# The light that nuclear stains mostly take, which decides where the pixels alone do not.
NUCLEAR_LIGHT = re.compile(r"(?<![a-z])(blue|uv)(?![a-z])|(?<!\d)(350|365|385|390|405)(?!\d)", re.I)

_DYES = (
    r"dapi|hoechst ?\d*|draq\d|[egrycb]{0,2}fp|fitc|tritc|cy\d(\.5)?|txred|texas ?red|mcherry"
    r"|tdtomato|dsred|phalloidin|(alexa|af) ?\d{3}|brightfield|bf"
)
# These also name classes of images, and the colours of things.
_WORDS = r"dna|nuclei|actin|tubulin|mito|agp|er|rna|ph3|red|green|blue|yellow"
DYE = re.compile(rf"(?<![a-z])({_DYES})(?![a-z])", re.IGNORECASE)
STAIN = re.compile(rf"(?<![a-z])({_DYES}|{_WORDS})(?![a-z])", re.IGNORECASE)
COLOUR = re.compile("red|green|blue|yellow", re.IGNORECASE)
