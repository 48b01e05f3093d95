"""Tell a bare answer to the assistant. The hook asks this first, so it imports nothing."""

_LONGEST = 60
_ANSWERS = frozenset(
    """a agreed ahead all alright and awesome both carry continue cool correct do done exactly fine
    for go going good got great hello hey hi i it k keep let lets lgtm looks me much n nah nice no
    nope now ok okay on one option perfect please pls proceed right s so sounds sure thank thanks
    that the then this thx to understood very works y yeah yep yes you yup""".split()
)


def is_bare_reply(prompt: str) -> bool:
    """Whether a prompt such as "yes" or "ok, go ahead" has no word that could name a task."""
    if len(prompt) > _LONGEST:
        return False
    spaced = "".join(letter if letter.isalnum() else " " for letter in prompt.lower())
    return all(word in _ANSWERS or (word.isdigit() and len(word) < 3) for word in spaced.split())
