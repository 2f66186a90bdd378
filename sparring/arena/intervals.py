"""95% confidence intervals for a mean over episodes."""

import math

import numpy as np

from sparring.data.layout import Array

_Z = 1.96
_FISHER = (_Z, 2.3723, 2.8225, 2.5558, 1.5895)
_BOOTSTRAP_DRAWS = 2000
_BOOTSTRAP_UP_TO = 5000  # Episodes. With more, the mean is as good as normal.


def mean_interval(values: Array) -> list[float] | None:
    """By the bootstrap, as returns are often far from normal: most at a cap, say."""
    if len(values) < 2:
        return None
    if len(values) > _BOOTSTRAP_UP_TO:
        reach = _Z * values.std(ddof=1) / math.sqrt(len(values))
        return [float(values.mean() - reach), float(values.mean() + reach)]
    means = np.random.default_rng(0).choice(values, (_BOOTSTRAP_DRAWS, len(values))).mean(axis=1)
    return [float(bound) for bound in np.quantile(means, (0.025, 0.975))]


def share_interval(shares: Array) -> list[float]:
    """For values from 0 to 1, by Agresti and Coull 1998: two more of each extreme join them.

    So ten wins in ten episodes are not taken for certainty.
    """
    padded = np.concatenate([shares, [0, 0, 1, 1]])
    reach = _Z * padded.std() / math.sqrt(len(padded))
    low, high = min(padded.mean() - reach, shares.mean()), max(padded.mean() + reach, shares.mean())
    return [float(max(0, low)), float(min(1, high))]


def student_factor(freedom: int) -> float:
    """Standard errors to either end of the interval, for a mean of few values. From 3 on, Fisher's series."""
    exact = {1: 12.706, 2: 4.303}
    return exact.get(freedom) or sum(term / freedom**power for power, term in enumerate(_FISHER))
