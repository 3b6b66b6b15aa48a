"""The numbers that the default learner was tuned to. docs/auto.md explains its parts.

A change here changes the questions and the predictions, including those of saved models, which are
fitted again when they are loaded. Judge it on all the benchmark sets together. Limits on time and
memory, and tolerances for rounding, stay beside the code that they serve.
"""

# The views

# Columns are reduced to this many principal axes for finding neighbours.
MOST_AXES = 64
# Columns of one unit keep this many principal axes for the members that read the columns.
DETAILED_AXES = 256
# Each family of features keeps this many principal axes.
FAMILY_AXES = 80
# A column of two values is scaled as if its deviation were this share of its range.
FLAG_SPREAD = 0.5
# Among all the families, an axis's spread is divided by this power of itself.
WHITENING_OF_FAMILIES = 0.2
# A family is whitened less among fewer rows than this, or all rows would be equally far apart.
ROWS_TO_WHITEN = 300
# A family counts in full in finding neighbours if this share of its variance is structure, which
# independent columns would not show by chance.
ENOUGH_STRUCTURE = 0.05
# Without any, only a family of up to this many columns does, and a wider one counts for less.
WIDEST_WITHOUT_STRUCTURE = 8
# In whitening, this share of the usual variance is added to that of each direction.
WHITENING_FLOOR = 0.1
# Local whitening shrinks the directions in which a row differs from this many nearest rows.
NEIGHBOURS_FOR_WHITENING = 7
# The graph links each row to this many neighbours.
GRAPH_NEIGHBOURS = 10
# A link's weight is exp(-this * its squared length over that of the row's longest link).
GRAPH_FALL = 4
# A row's place in the graph is given by this many of its smoothest eigenvectors.
MOST_EIGENVECTORS = 200
# An eigenvector with the Laplacian's eigenvalue v weighs 1 / (v + this).
GRAPH_SMOOTHING = 0.02

# The members

# A member's noise is the variance by which an answer may stray from what is smooth by its kernel.
BLEND_NOISE = 0.1
GRAPH_NOISE = 0.2
LINEAR_NOISE = 1.5
FAMILY_NOISE = 0.1
RELEVANCE_NOISE = 0.02
FEW_COLUMNS_NOISE = 0.05
# This is added to every kernel, so that a member can learn how common each class is.
BIAS = 0.1
# The blend member's Gaussian is exp(-this * the squared distance).
BLEND_SHARPNESS = 1.2
# The linear member's kernel is this times the mean product of two rows' standardised columns.
LINEAR_STRENGTH = 1.4
# A family's kernel is exp(-sharpness * the squared distance), plus a line of this strength.
FAMILY_SHARPNESS = 0.5
FAMILY_LINE = 0.7
# Trees judge the columns once there are this many answers. Until then, all count alike.
ANSWERS_FOR_RELEVANCE = 8
# With families, the trees are offered only this many of the columns that best separate the classes.
MOST_COLUMNS_TRIED = 100
# Columns that the trees find no use for still share this much of the weight.
SPARE_RELEVANCE = 0.15
# The relevance member reads this many columns, and its kernel falls to 1/e over this length.
MOST_RELEVANT_COLUMNS = 32
RELEVANCE_LENGTH = 1.8
# With families, one more member reads only this many columns, over this length.
FEW_COLUMNS = 6
FEW_COLUMNS_LENGTH = 1.2

# The members' weights

# The mix is drawn towards equal weights as strongly as by this many answers.
EQUAL_WEIGHTS_PRIOR = 8.0
# A choice between members is made on at most this many answers.
ANSWERS_FOR_A_CHOICE = 300
# No such choice is made until this many answers repeat a class.
FEWEST_REPEATS_TO_WEIGH_BY = 3
# Members that would share no more than this weight sit out the epoch.
NEXT_TO_NO_WEIGHT = 0.25

# The confidence

# Before any answer, scores are sharpened by the first number, plus the second for each e-fold of
# the number of classes.
USUAL_SHARPNESS = 2.5
SHARPNESS_FOR_MORE_CLASSES = 1.3
# The prior on the sharpness is log-normal, with this deviation.
SHARPNESS_SPREAD = 0.35
# The fitted sharpness is trusted by this power of the share of a class's answers that remain when
# one is left out.
TRUST_IN_SHARPNESS = 0.75
# A class's log odds fall by this power of its distance behind the best score, plus a head start.
BEND = 1.3
BEND_HEAD_START = 0.2
# Questions seek out new classes, so the pool has only this share of what the answers suggest.
UNSEEN_IN_THE_POOL = 0.4
# A class that the prior foresees counts as having this many more answers.
FORESEEN_AS_ANSWERS = 5
# This is the doubt in a prior that no answer has checked. It is halved by so many answers.
UNCHECKED = 0.3
ANSWERS_TO_HALVE_UNCHECKED = 8
# With several labels an item, a label's log odds are a sum of its score, the row's best score and a
# constant. These are the means and deviations of their weights before any answer.
USUAL_LINE = (10.0, -3.5, -2.8)
SPREAD_OF_LINE = (2.0, 1.5, 1.0)
# Each sign of `ClassConfidence` is added to the rough log odds with this weight.
# `benchmarks/fit_confidence.py` fits them.
SIGN_WEIGHTS = {
    "constant": -0.3,
    "rough": -0.38,
    "logistic": 0.26,
    "sharpness": 0.81,
    "separation": 0.62,
    "rough * sharpness": 0.39,
    "rough * scatter": -0.68,
    "rough * answers": -0.4,
    "rough * errors nearby": -1.01,
    "logistic * errors": -0.23,
}
# With so many answers the signs count half, and with none, not at all.
ANSWERS_TO_HALF_TRUST_SIGNS = 15
# These are the ridge penalties of the regressions behind the signs "logistic" and "errors nearby".
LOGISTIC_PENALTY = 0.1
ERRORS_PENALTY = 3.0
# A unit of the scores from the prior and the picked answers adds this to the logistic model's.
LOGITS_FOR_A_SCORE = 4.0
# A new row loses up to this much of its confidence between these quantiles of how strange the
# pool's own rows are.
DOUBT_IF_STRANGE = 0.25
DOUBTED_BETWEEN = (0.9, 0.945)
# It loses the rest by degrees, beyond this quantile of their distances to a nearest neighbour.
FARTHEST_FAMILIAR = 0.999

# The prior

# Each term of the prior is a score for each class. Its weight has this mean and deviation before
# any answer. At first, an item's own guess outweighs its consensus, however little its sureness.
GUESS_TERMS = {"own": (0.55, 0.15), "sureness": (0.1, 0.15), "consensus": (0.44, 0.25)}
# With several labels an item, more rests on its own guess.
GUESS_TERMS_OF_SEVERAL = {"own": (0.73, 0.15), "sureness": (0.07, 0.15), "consensus": (0.26, 0.25)}
NAME_TERMS = {"share": (0.8, 0.3), "similarity": (0.1, 0.2)}
# Beside guesses, or with several labels an item, the names' terms start with this share of that.
LESSER_TRUST_IN_NAMES = 0.4
# In weighing the terms, this is the variance of an answer about its score.
PRIOR_NOISE = 0.2
# This is the chance beforehand that guesses, or names, are useless.
CHANCE_OF_USELESS = 0.15
# The chance is higher for guesses that have nothing to do with the features.
CHANCE_IF_UNRELATED = 0.6
# The weights of useless terms stay this near to 0.
SPREAD_IF_USELESS = 0.03
# Guesses that are wrong in a regular way are of use once the log odds of that pass this.
LOG_ODDS_OF_REGULAR = 3
# Two members compare only items with the same guess. These are their noises.
SAME_GUESS_NOISE = 0.5
SAME_GUESS_BROAD_NOISE = 2.5
# This part of the broad one's kernel holds between any two items.
SHARED_ACROSS_GUESSES = 0.5
# Answers may move all the items with one guess this far: alike, by sureness, and by consensus.
MOVE_ALIKE = 0.45
MOVE_BY_SURENESS = 0.9
MOVE_BY_CONSENSUS = 0.4
# So many neighbours vote in the consensus, with weights that fall at a slow and at a fast rate.
CONSENSUS_NEIGHBOURS = 20
CONSENSUS_FALLS = (2, 6)
# The consensus has skill if it explains more than this share of the variance.
LEAST_SKILL = 0.005

# The classes' names

# The classes are moved towards their texts in this many rounds of self-training.
NAME_ROUNDS = 5
# A unit of cosine similarity adds this to a class's logit.
NAME_SHARPNESS = 25.0
# A whole vote of the neighbour graph adds this to a class's logit.
NAME_GRAPH_VOTE = 3.0
# This part of a class's direction comes from its texts, and not from its name.
FROM_TEXTS = 0.55
# The classes are pressed this far towards equal sizes, on a scale from 0 to 1.
NAME_BALANCE = 0.6
# Words that a text shares with a name count for this much beside their meaning.
SHARED_WORDS = 0.45
# This much of what all the names share is taken away.
SHARED_BY_NAMES = 0.7
# The logits are multiplied by this, so that answers can move a text to its second class.
NAME_SOFTENING = 0.24
# The shares are then scaled so that a text's best one is this on average.
USUAL_BEST_SHARE = 0.7

# The picked answers

# This is the variance of a picked answer about its score.
PICKED_NOISE = 0.3
# A fair answer weighs this much beside a picked one.
WEIGHT_OF_FAIR = 2.0
# The anchors together weigh as much as this many answers.
WEIGHT_OF_ANCHORS = 70.0
# With no prior, they start from no more than this for each fair answer.
WEIGHT_FOR_A_FAIR_ANSWER = 2.0
# Each mend adds to them this share of the right labels that the model expects for a wrong one.
PASSED_OVER = 0.7
# Confirmations may take the place of this much of their label's anchors.
MOST_REPLACED = 0.8
# Mends and confirmations match if there are at most so many times as many as the others foretell.
MORE_MENDS = 4.0
MORE_CONFIRMATIONS = 8.0
# A label that was left alone, or only confirmed, is moved this much of the way towards certainty.
FIRMING = 0.25
# A label is clear if its lead is this share of the lead at this quantile.
CLEAR_LEAD = 0.85
CLEAREST_QUANTILE = 0.9
# The anchor of a clear label gives way as the lead that mends take from it rises through this
# range, down to this share of its weight.
LEAD_LOST = (0.3, 0.6)
LEAST_KEPT = 0.1
# An anchor counts as losing at most this many times what the mends take from each other's labels.
BEYOND_THE_MENDS = 1.2
# This share of a class's mends are its most typical ones.
LIKEST = 0.4
# Among the items that are as typical as those, about this share are mistakes too.
MISTAKES_AMONG_LIKEST = 0.6
# So many more unmended ones are imagined among them, as a few mends say little.
IMAGINED_UNMENDED = 2
# An expert who has mended this share of the mistakes that the model expects has found all of them.
ALL_FOUND = 0.6
# The model expects at least this many mistakes.
FEWEST_MISTAKES = 30
# At least this share of its doubt is taken to be over the classes that were mended.
LEAST_OF_THE_DOUBT = 0.1
