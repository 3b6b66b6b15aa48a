"""A paragraph for a paper's methods, and its references."""

from importlib.metadata import version

from askless.errors import counted, listing
from askless.results import Hits, Status
from askless.segmentation.choice import DEFAULT, FUNCTION, TAUGHT, WATERSHED

REFERENCES = {
    "van der Walt et al. 2014": (
        "van der Walt S, et al. (2014). scikit-image: image processing in Python. PeerJ 2, e453."
    ),
    "Otsu 1979": (
        "Otsu N (1979). A threshold selection method from gray-level histograms. IEEE "
        "Transactions on Systems, Man, and Cybernetics 9, 62-66."
    ),
    "Stringer et al. 2021": (
        "Stringer C, Wang T, Michaelos M, Pachitariu M (2021). Cellpose: a generalist algorithm for"
        " cellular segmentation. Nature Methods 18, 100-106."
    ),
    "Caicedo et al. 2019": (
        "Caicedo JC, et al. (2019). Nucleus segmentation across imaging experiments: the 2018 Data"
        " Science Bowl. Nature Methods 16, 1247-1253."
    ),
    "Oquab et al. 2024": (
        "Oquab M, et al. (2024). DINOv2: learning robust visual features without supervision. "
        "Transactions on Machine Learning Research."
    ),
    "Reimers and Gurevych 2019": (
        "Reimers N, Gurevych I (2019). Sentence-BERT: sentence embeddings using Siamese BERT-"
        "networks. Proceedings of EMNLP-IJCNLP, 3982-3992."
    ),
    "Rasmussen and Williams 2006": (
        "Rasmussen CE, Williams CKI (2006). Gaussian Processes for Machine Learning. MIT Press."
    ),
    "Zhang et al. 1999": (
        "Zhang JH, Chung TDY, Oldenburg KR (1999). A simple statistical parameter for use in "
        "evaluation and validation of high throughput screening assays. Journal of Biomolecular"
        " Screening 4, 67-73."
    ),
    "Malo et al. 2006": (
        "Malo N, Hanley JA, Cerquozzi S, Pelletier J, Nadon R (2006). Statistical practice in "
        "high-throughput screening data analysis. Nature Biotechnology 24, 167-175."
    ),
    "Benjamini and Hochberg 1995": (
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
        "powerful approach to multiple testing. Journal of the Royal Statistical Society B 57, "
        "289-300."
    ),
}
MODELS_PAPERS = {"dinov2": "Oquab et al. 2024", "minilm": "Reimers and Gurevych 2019"}


def methods(status: Status, screen: Hits | None) -> tuple[str, list[str]]:
    sentences = [
        *_items(status),
        *_features(status),
        *_learning(status),
        *(_screen(screen) if screen else ()),
    ]
    text = " ".join(sentences)
    return text, [reference for key, reference in REFERENCES.items() if key in text]


def _items(status: Status) -> list[str]:
    found = [f"{counted(status['items'], 'item')} were labelled with askless {version('askless')}."]
    if segmenter := status["segmenter"]:
        found.append(_segmenting(segmenter, status))
    if status["has_masks"]:
        found.append("Cells were taken from masks that were supplied.")
    if any(assumption["option"] == "--border-cells" for assumption in status["guesses"]):
        found.append("Cells that touched a field's border were left out of counts.")
    return found


def _segmenting(segmenter: str, status: Status) -> str:
    if segmenter == WATERSHED:
        return (
            f"Nuclei, about {status['diameter'] or 0:g} pixels across, were segmented in the"
            f" channel {status['nuclei']} by background subtraction, a threshold (Otsu 1979) and a"
            " watershed (van der Walt et al. 2014), and cell bodies were grown from them through"
            " any other channels."
        )
    if segmenter not in (DEFAULT, TAUGHT):
        tool = "a function of the user's own" if segmenter == FUNCTION else segmenter
        return f"Cells were segmented by {tool}."
    taught = ", and then on outlines that the expert drew" if segmenter == TAUGHT else ""
    return (
        "Cells were segmented by a U-Net that predicts flows to their centres (Stringer et al."
        " 2021). It was trained on nuclei of the 2018 Data Science Bowl (Caicedo et al. 2019) and"
        f" on synthetic images{taught}."
    )


def _features(status: Status) -> list[str]:
    kinds = [
        "measures of brightness, texture, spots and shape in each image"
        if kind == "pictures"
        else f"{kind.replace('text', 'n-grams')} from {counted(len(names), 'column')}"
        f" ({listing(names, 4)})"
        for kind, names in status["kinds"].items()
    ]
    for model in status["models"]:
        cited = "".join(
            f" ({paper})" for name, paper in MODELS_PAPERS.items() if name in model.lower()
        )
        kinds.append(f"embeddings from {model}{cited}")
    found = [f"The features were {'; '.join(kinds)}."]
    if (group := status["normalised_by"]) or status["controls"]:
        whose = "negative controls" if status["controls"] else "items"
        found.append(
            f"Each feature was normalised by the median and the median absolute deviation of each"
            f" {group or 'plate'}'s {whose}."
        )
    return found


def _learning(status: Status) -> list[str]:
    learner = (
        status["learner"]
        or "a committee of Gaussian-process regressions (Rasmussen and Williams 2006)"
    )
    learnt = status["taught"]
    found = [
        f"Labels came from {learner}, given an expert's {counted(learnt, 'answer')}. Questions were"
        f" chosen by the strategy {status['strategy']}."
        if learnt
        else "No expert's answers were learnt from."
    ]
    if picked := status["picked"]:
        found.append(
            f"The expert picked {picked:,} of those items, as in correcting labels. Their answers"
            " were not taken for a sample, and changed only the labels of similar items."
        )
    if later := status["answered"] - status["audited"] - learnt:
        found.append(
            f"With the model held still, the expert gave {counted(later, 'more answer')}, each of"
            " which replaced only its own item's label."
        )
    if status["guesses_by_well"]:
        found.append(
            f"The {status['guessed']:,} cells of wells with a known role served as weak labels for"
            " a ridge regression and a nearest-neighbour vote, in four folds of wells, so that"
            " no such well was scored by a model that had learnt from its role."
        )
    elif status["guessed"]:
        found.append(
            f"The model started from guesses about {status['guessed']:,} items, and weighed them"
            " by the answers."
        )
    return found


def _screen(found: Hits) -> list[str]:
    sides = "two-sided" if found["direction"] == "either" else "one-sided"
    sentences = [
        f"Each well was scored by its share of {found['class']} cells, with wells as the"
        " replicates. Assay quality is given as Z\u2032 (Zhang et al. 1999), and effect size as a"
        " robust z-score against the plate's negative controls (Malo et al. 2006). Wells were"
        f" compared with those controls by a {sides} t-test on both logit and arcsine scales, and"
        f" called hits at a false discovery rate of {100 * found['fdr']:g}% (Benjamini and"
        " Hochberg 1995)."
    ]
    if found["curves"]:
        sentences.append(
            "Four-parameter logistic curves were fitted by weighted least squares, with 95% profile"
            " likelihood intervals for the EC50."
        )
    return sentences
