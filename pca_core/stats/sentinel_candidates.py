"""The numbers that conventionally stand for a missing value."""

import numpy as np

from pca_core.stats.arrays import Floats

_NINES = [float("9" * whole + "." + "9" * decimals) for whole in range(2, 11) for decimals in range(5)]
_TYPE_LIMITS = [32767, 65535, 2**31 - 1, 1e20, 1e30, 9.969209968386869e36, float(np.finfo(np.float32).max)]
# One of these, far from a column's other values, is a sentinel.
_PRIMARY = [-9, -9.9, -9.99, -32768, -(2**31), *(sign * value for value in _NINES + _TYPE_LIMITS for sign in (1, -1))]
# These need to be repeated, or to stand beside a primary one, as 98 and 88 do beside 99 in surveys.
_SECONDARY = [
    *(-digit * 10**power for digit in range(1, 10) for power in range(2, 10)),
    *(sign * (10**size - offset) for size in range(2, 7) for offset in range(2, 6) for sign in (1, -1)),
    *(sign * int(digit * size) for size in range(2, 7) for digit in "678" for sign in (1, -1)),
    *(-8, -7, -1),
]
# These are sentinels only beside a block of items on one scale.
_SINGLE_DIGITS = [7, 8, 9]


def _add_float32_forms(values: list[float]) -> Floats:
    """Leave out the forms that float32 rounds to an ordinary integer, as it does 999999.99 to 1000000."""
    forms = np.array(values, np.float32).astype(float)
    return np.union1d(values, forms[(forms % 1 != 0) | (np.abs(forms) > 2.0**63)])


CANDIDATES = _add_float32_forms([*_PRIMARY, *_SECONDARY, *_SINGLE_DIGITS])
IS_PRIMARY = np.isin(CANDIDATES, _add_float32_forms(_PRIMARY))
IS_SINGLE_DIGIT = np.isin(CANDIDATES, _SINGLE_DIGITS)
# A return can be -1 or -100% however small the others are.
IS_TOTAL_LOSS = np.isin(CANDIDATES, [-1, -100])
# The highest answer on a rating scale.
MAX_SCALE_POINT = 10
