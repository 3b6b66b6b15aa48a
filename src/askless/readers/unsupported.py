"""Formats that askless knows by their endings but does not read, each with the way round."""

_BY_BIO_FORMATS = {
    "Cellomics": ".c01 .dib",
    "Opera": ".flex",
    "Olympus": ".oib .oif .oir .vsi",
    "Imaris": ".ims",
    "DeltaVision": ".dv .r3d",
    "older Zeiss": ".zvi",
    "Leica": ".lei .xlef",
    "SlideBook": ".sld",
    "electron microscopy": ".mrc .dm3 .dm4",
    "ICS": ".ics .ids",
    "medical": ".dcm .nii .nii.gz .nrrd",
    "Amnis": ".cif",
}
_OTHERS = {
    ".svs .ndpi .mrxs .scn .qptiff .bif": "whole slides; export tiles or measurements from QuPath",
    ".heic .heif .cr2 .cr3 .nef .arw .dng .psd": "photographs; save them as JPEG, PNG or TIFF",
    ".avi .mp4 .mov": "videos; save their frames as TIFF",
    ".mcd": "imaging mass cytometry; export OME-TIFF",
}
IMAGES = {
    ending: f"{maker} images; convert them to OME-TIFF with Bio-Formats' bfconvert"
    for maker, endings in _BY_BIO_FORMATS.items()
    for ending in endings.split()
} | {ending: advice for endings, advice in _OTHERS.items() for ending in endings.split()}
TABLES = {
    ".qpdata": "QuPath's own data; use its Measure > Export measurements",
    ".qpproj": "a QuPath project; use its Measure > Export measurements",
    ".loom": "Loom; save it as .h5ad",
    ".h5seurat": "Seurat's data; save it as .h5ad",
    ".rds": "R's data; save it as CSV or .h5ad",
    ".rdata": "R's data; save it as CSV or .h5ad",
    ".lmd": "list mode data; export it as FCS",
    ".h5": "HDF5; save a table as Parquet or .h5ad, and images as OME-TIFF",
    ".hdf5": "HDF5; save a table as Parquet or .h5ad, and images as OME-TIFF",
}
ADVICE = IMAGES | TABLES


def advice_for(name: str) -> str | None:
    lower = name.lower()
    return next((advice for ending, advice in ADVICE.items() if lower.endswith(ending)), None)
