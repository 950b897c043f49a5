"""The wording of standard English answer scales, in the form that utils.text.normalize_answer returns."""

from collections.abc import Iterator

type Scale = dict[str, int]  # the point of each answer, from 0; a point's first answer is its default wording


# Each string lists the synonyms of one point, separated by "|". "{0}" stands for the adjective or verb.
_STRONG_VERB = "strongly {0}|{0} strongly|completely {0}|{0} completely|totally {0}|definitely {0}"
_STRONG_ADJECTIVE = "very {0}|extremely {0}|completely {0}|highly {0}"
_PLAIN = "{0}|moderately {0}|{0} moderately|mostly {0}|quite {0}"
_WEAK = "somewhat {0}|{0} somewhat|slightly {0}|{0} slightly|{0} a little|mildly {0}|fairly {0}|tend to {0}"
_NEUTRAL = "neutral|neither {1} nor {0}|neither {0} nor {1}|neither {1} or {0}|neither|undecided|uncertain"

_OPPOSITES = (
    ("disagree", "agree", _STRONG_VERB),
    ("dissatisfied", "satisfied", _STRONG_ADJECTIVE),
    ("unsatisfied", "satisfied", _STRONG_ADJECTIVE),
    ("unlikely", "likely", _STRONG_ADJECTIVE),
    ("unimportant", "important", _STRONG_ADJECTIVE),
    ("inaccurate", "accurate", _STRONG_ADJECTIVE),
)
_GRADED_ADJECTIVES = ("important", "likely", "satisfied", "useful", "confident", "")
_NOT_AT_ALL = "not at all {0}|not {0} at all"
_GRADED_SCALES = (
    f"{_NOT_AT_ALL}|not {{0}}, slightly {{0}}, moderately {{0}}|somewhat {{0}}, very {{0}}, extremely {{0}}",
    f"{_NOT_AT_ALL}, not very {{0}}|not so {{0}}|not too {{0}}, somewhat {{0}}|fairly {{0}}, very {{0}}",
    f"{_NOT_AT_ALL}, not very {{0}}|not so {{0}}, somewhat {{0}}, very {{0}}, extremely {{0}}",
    f"not {{0}}|{_NOT_AT_ALL}, slightly {{0}}, moderately {{0}}|fairly {{0}}, {{0}}, very {{0}}",
    f"not {{0}}|{_NOT_AT_ALL}, somewhat {{0}}, very {{0}}",
)
_OTHER_SCALES = (
    "never, sometimes, often|always",
    "never, rarely|seldom, sometimes|occasionally, often|frequently",
    "never, sometimes, often|usually, always|almost always",
    "never|almost never, rarely|seldom, sometimes|occasionally, often|frequently|usually|most of the time, "
    "always|almost always|very often|very frequently|all the time",
    "never, rarely|seldom, sometimes, very often, always",
    "never, rarely, occasionally, sometimes, often|frequently, always",
    "never, rarely|seldom, sometimes, often, very often|usually, always",
    "never, very rarely, rarely, occasionally, frequently, very frequently|always",
    "never, rarely, occasionally, sometimes, frequently|often, usually|very often, always|every time",
    "never, almost never, sometimes, fairly often|often, very often|almost always|always",
    "never, sometimes, about half the time, most of the time, always",
    "none of the time, a little of the time|rarely, some of the time, most of the time|often, all of the time",
    "not at all, several days, more than half the days|over half the days, nearly every day",
    "poor, fair|average, good, excellent",
    "poor, fair|average, good, very good, excellent",
    "very poor|terrible, poor, fair|average|acceptable|neutral, good, very good|excellent",
    "very poor, poor, fair|average, good, very good, excellent",
    "very bad, bad, fair|neutral|neither good nor bad, good, very good",
    "poor, below average, average, above average, excellent",
    "not at all, a little, quite a bit|somewhat, very much|a lot",
    "not at all|very slightly or not at all, a little|a little bit|slightly, moderately|somewhat, "
    "quite a bit|a lot|very much, extremely",
    "not at all, a little|a little bit, somewhat|moderately, quite a bit|a lot, very much",
    "not at all|none at all, a little, a moderate amount, a lot, a great deal",
    "not at all, to a small extent|to a little extent, to some extent|to a moderate extent, "
    "to a great extent|to a large extent, to a very great extent|to a very large extent",
    "definitely not, probably not, probably|probably yes, definitely|definitely yes",
    "definitely not, probably not, possibly|might or might not, probably|probably yes, definitely|definitely yes",
)


def _iter_scale_points() -> Iterator[list[str]]:
    for negative, positive, strong in _OPPOSITES:
        yield [_PLAIN.format(negative), _NEUTRAL.format(negative, positive), _PLAIN.format(positive)]
        for grades in ((strong, _PLAIN), (strong, _WEAK), (strong, _PLAIN, _WEAK)):
            for middle in ([], [_NEUTRAL.format(negative, positive)]):
                lower, upper = ([grade.format(word) for grade in grades] for word in (negative, positive))
                yield [*lower, *middle, *reversed(upper)]
    for adjective in _GRADED_ADJECTIVES:
        yield from (scale.format(adjective).split(", ") for scale in _GRADED_SCALES)
    yield from (scale.split(", ") for scale in _OTHER_SCALES)


# The shortest first.
STANDARD_SCALES: list[Scale] = [
    {" ".join(answer.split()): point for point, synonyms in enumerate(points) for answer in synonyms.split("|")}
    for points in sorted(_iter_scale_points(), key=len)
]
