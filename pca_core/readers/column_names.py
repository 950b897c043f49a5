"""What a column's name suggests. The readers and the schema share these patterns."""

import re
from collections.abc import Iterator, Sequence

# Matched against a name's words, in lower case with single spaces.
LABEL = re.compile(r"((class|target|label)s? ?){1,2}")
SEX = re.compile(r"sex|gender|geschlecht|sexe|sexo")
RANK = re.compile(r"(.* )?(rank|ranking|rang)")
ROW_NAMES = re.compile(r"row ?names?")
DATE = re.compile(r"(.* )?(date|datetime|timestamp)( utc)?|date .*")
YEAR = re.compile(r"((fiscal|calendar|survey|report) )?(year|yr|yyyy|jahr|ann[ée]e|a[ñn]o|anno|jaar|år|rok|год)")
PART_OF_YEAR = re.compile(r"month|mm|day|dd|quarter|week|hour|monat|tag|mois|jour|mes|d[ií]a")
ENTITY = (
    r"(user|customer|client|patient|subject|sample|item|product|order|record|row|case|person|student|passenger|account"
    r"|invoice|employee|member|policy|part|phone|card|ticket|respondent|participant|transaction|store|article)"
)
ID = re.compile(
    r"(.* )?(id|ids|identifier|identifiant|uid|uuid|code|c[óo]digo|codice|zip|zipcode|postcode|plz|isbn|fips|sku|ean"
    r"|gtin|upc|cpf|matricule|\w*nummer)( \d+)?|(id|numéro|c[óo]digo|codice) [a-z].*|numéro"
    rf"|{ENTITY}( ?id| number| no| nr| num)"
)
# These name measurements too ("NO", "Atomic number", "key"), so the values must also be distinct.
POSSIBLE_ID = re.compile(
    r"(.* )?(no|nr|#)|(.*(case|serial|code|record|sample|row|line) )?(number|num)|index|idx|key|row|n[úu]mero|n[°º]"
    r"|unnamed 0|level 0"
)
INNER_DIAMETER = re.compile(r"inner id|id (mm|cm|m|[uµμ]m|in|inch|inches)")
VERSION = re.compile(r"(.* )?(version|batch)")
# "Sales to date" are sales, "Lines of code" are lines, and "Date of birth" is a date.
QUALIFIER = re.compile(r" (of|to|per|by|since|until|from|with|after|before|in|at) .*")
# A quick test that spares nearly every name of a wide table the ones above.
HINT = re.compile(
    r"id|class|target|label|date|timestamp|c[óo]d|zip|plz|isbn|fips|sku|ean|gtin|upc|cpf|matricule|no|nr|#|n[úu]m|index"
    r"|key|row|unnamed|level|n[°º]|y|jahr|ann|a[ñn]o|jaar|år|rok|год|sex|gender|geschlecht|ran[kg]|version|batch"
)


def normalize_name(name: str) -> str:
    """ "trackID", "track_id" and "Track.Id" all give "track id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_identifier_name(name: str) -> bool:
    words = normalize_name(name)
    return bool(ID.fullmatch(QUALIFIER.sub("", words)) or POSSIBLE_ID.fullmatch(words))


def find_code_columns(names: Sequence[str]) -> list[int]:
    """Find the columns that are named like identifiers or classes, whose text must stay as it is written."""
    # A "target" may be a measurement, whose trailing zeros mean nothing.
    return [
        column
        for column, words in iter_hinted_names(names)
        if (ID.fullmatch(QUALIFIER.sub("", words)) or LABEL.fullmatch(words) or VERSION.fullmatch(words))
        and "target" not in words
        and not INNER_DIAMETER.fullmatch(words)
    ]


def iter_hinted_names(names: Sequence[str]) -> Iterator[tuple[int, str]]:
    if HINT.search("\n".join(names).lower()):
        yield from ((column, normalize_name(name)) for column, name in enumerate(names) if HINT.search(name.lower()))
