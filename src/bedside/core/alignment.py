"""Which words of two versions of a conversation are the same words."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein


def align(first: Sequence[str], second: Sequence[str]) -> list[tuple[int, int]]:
    """Return the pairs of indices that a cheapest edit keeps or substitutes."""
    return [
        pair
        for block in Levenshtein.opcodes(first, second)
        if block.tag in ("equal", "replace")
        for pair in zip(range(block.src_start, block.src_end), range(block.dest_start, block.dest_end), strict=True)
    ]
