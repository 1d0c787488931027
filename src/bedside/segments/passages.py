"""Passages, which the enhanced method scores: what one person says without handing over."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from bedside.core.frames import Array, unit_length
from bedside.core.records import Utterance
from bedside.core.text import sentences

LONGEST = 25.0  # seconds
OPENING = 3  # sentences of a reply in which empathy is looked for
EMOTION_WEIGHT = 0.1

DISTRESS = re.compile(
    r"""\b(?:worr|scar(?:e|y|i)|afraid|fear|frighten|terrif(?!ic)|petrif|dread|panic|anxi|nervous|concern|freak|uneasy
    |apprehensi|stress|overwhelm|distress|frustrat|annoy|upset|angry|furious|hate\b|fed\ up|unfair|not\ fair|bother
    |sad\b|sadness|depress|miserabl|unhappy|devastat|heartbr|griev|grief|cry(?:ing)?\b|cried|tears|despair|hopeless
    |helpless|useless|discourag|disappoint|lonel|guilt|ashamed|embarrass|a\ burden|shock|awful|terribl|horribl|suck
    |can't\ (?:cope|bear|stand|face|take\ (?:it|this)|go\ on)|(?:get|bring)\w*\ me\ down)""",
    re.IGNORECASE | re.VERBOSE,
)
SYMPATHY = re.compile(
    r"""\b(?:sorry|understand(?:able|ably)|(?:can|completely|totally|do)\ (?:understand|imagine|see|hear|tell)|i\ bet
    |i'm\ sure|that\ (?:must|sounds)|must\ (?:be|have\ been|feel)|sounds?\ (?:like|really|very|so)|makes\ sense
    |no\ wonder|(?:natural|normal|okay|reasonable)\ to|here\ (?:for|with)\ you|not\ alone|together|support|reassur
    |glad\ (?:that\ )?you|good\ (?:that\ |thing\ )?you|i\ wish|(?:hard|difficult|tough)\b|tell\ me\ more)""",
    re.IGNORECASE | re.VERBOSE,
)


def to_passages(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Join a speaker's consecutive utterances, so that typed and recognized talk are cut alike."""
    passages: list[Utterance] = []
    for each in utterances:
        if passages and (last := passages[-1]).speaker == each.speaker and each.end - last.start <= LONGEST:
            passages[-1] = last._replace(end=max(last.end, each.end), text=f"{last.text} {each.text}")
        else:
            passages.append(each)
    return passages


def describe(
    passages: Sequence[Utterance], encode: Callable[[Sequence[str]], Array], emotions: dict[str, Array] | None
) -> tuple[Array, Array]:
    """Return features of each passage as an expression of feeling, and as a reply to one.

    A long passage often holds one emotional sentence, which its mean would bury, so that sentence is
    described too. `emotions` is a linear probe on the embeddings, if there is one for this encoder.
    """
    split = [sentences(passage.text.replace("\u2019", "'")) for passage in passages] or [[""]]
    vectors = encode([sentence for each in split for sentence in each])
    logits = vectors @ emotions["weights"] + emotions["bias"] if emotions else vectors[:, :0]
    negative = (1 / (1 + np.exp(-logits))) @ emotions["negative"] if emotions else np.zeros(len(vectors))
    expressions, replies, first = [], [], 0
    for said in split:
        own = slice(first, first := first + len(said))
        weights = np.sqrt([len(sentence.split()) for sentence in said])
        cues = np.array([len(DISTRESS.findall(sentence)) for sentence in said])
        keenest = vectors[own][(negative[own] + (cues > 0)).argmax()]
        feelings = EMOTION_WEIGHT * logits[own].max(axis=0)
        expressions.append(np.hstack([unit_length(weights @ vectors[own]), keenest, feelings, min(cues.sum(), 2)]))
        opening = " ".join(said[:OPENING])
        gist = unit_length(vectors[own][:OPENING].sum(axis=0))
        phrases = [bool(pattern.search(opening)) for pattern in (SYMPATHY, DISTRESS)]
        replies.append(np.hstack([gist, EMOTION_WEIGHT * logits[own][:OPENING].max(axis=0), phrases]))
    return np.array(expressions, np.float16)[: len(passages)], np.array(replies, np.float16)[: len(passages)]
