"""Each rate of the calibration suite, estimated on TABLE_COUNT tables."""

import pytest
from scipy import stats

from benchmarks.claims import CLAIMS

TABLE_COUNT = 20


@pytest.mark.slow
@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.title)
def test_rate_is_within_sampling_error_of_bounds(claim):
    total = claim.estimate_rate(TABLE_COUNT) * TABLE_COUNT
    if claim.is_count:
        assert total <= stats.poisson.ppf(0.99, claim.maximum * TABLE_COUNT)
    else:
        assert stats.binom.ppf(0.01, TABLE_COUNT, claim.minimum) <= total
        assert total <= stats.binom.ppf(0.99, TABLE_COUNT, claim.maximum)
