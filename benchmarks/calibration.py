"""The false positive rate or the power of each claim, on seeded tables."""

from benchmarks.claims import CLAIMS
from benchmarks.inputs import Inputs
from benchmarks.measure import print_header, print_row
from benchmarks.robust_claims import ROBUST_CLAIMS

TABLE_COUNT = 400


def run_suite(inputs: Inputs) -> None:
    print_header("Claim and tables", "Required", f"Of {TABLE_COUNT} tables")
    for claim in (*CLAIMS, *ROBUST_CLAIMS):
        format_spec, rate = ".2g" if claim.is_count else ".0%", claim.estimate_rate(TABLE_COUNT)
        bound = f"≥ {claim.minimum:{format_spec}}" if claim.minimum else f"≤ {claim.maximum:{format_spec}}"
        suffix = "" if claim.minimum <= rate <= claim.maximum else " (missed)"
        print_row(claim.title, bound, f"{rate:{'.2f' if claim.is_count else '.1%'}}{suffix}")
