"""The rates of the robust fit and of cross-validation."""

import pytest

from benchmarks.robust_claims import ROBUST_CLAIMS
from tests.integration import test_calibration


@pytest.mark.slow
@pytest.mark.parametrize("claim", ROBUST_CLAIMS, ids=lambda claim: claim.title)
def test_rate_is_within_sampling_error_of_bounds(claim):
    test_calibration.test_rate_is_within_sampling_error_of_bounds(claim)
