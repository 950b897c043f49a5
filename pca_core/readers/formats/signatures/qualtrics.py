"""A Qualtrics export: the answers follow columns that record when, where and how long each response was."""

import re

from pca_core.readers.formats.signatures.signature import Signature, normalize_key
from pca_core.readers.raw_table import RawTable

METADATA_KEYS = {
    *("startdate", "enddate", "status", "responsetype", "ipaddress", "progress", "durationinseconds", "finished"),
    *("recordeddate", "responseid", "externalreference", "externaldatareference", "distributionchannel"),
    *("locationlatitude", "locationlongitude", "locationaccuracy", "userlanguage", "qrecaptchascore"),
}
# Timers, browser details and the order in which choices were shown.
METADATA_SUFFIX = re.compile(r"(?i)[_ ](first.click|last.click|page.submit|click.count|browser|version)$|_DO(_|$)")


def matches(table: RawTable) -> bool:
    keys = set(map(normalize_key, table.names[: 2 * len(METADATA_KEYS)])) & METADATA_KEYS
    return len(keys) >= 3 and bool(keys & {"responseid", "durationinseconds", "recordeddate"})


def find_metadata_columns(table: RawTable) -> list[str]:
    return [name for name in table.names if normalize_key(name) in METADATA_KEYS or METADATA_SUFFIX.search(name)]


SIGNATURE = Signature(
    "a Qualtrics export", matches, has_samples_in_columns=False, find_annotation_columns=find_metadata_columns
)
