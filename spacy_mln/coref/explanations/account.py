"""How clustering got from a mention's choices to its chain, in sentences."""

from collections.abc import Iterator

from spacy_mln.coref.calibration import needed_certainty
from spacy_mln.coref.explanations.choices import Choices
from spacy_mln.coref.explanations.rules import ClusteringRules, Effect

NOTICEABLE = 0.02  # a smaller probability, or change of one, is not worth a word
MOST_ANTECEDENTS, MOST_NUDGES = 3, 2  # that one account names


def claim(choices: Choices, mention: int) -> str:
    first, *later = choices.chain_of(mention)
    if not later:
        return "that it is linked to nothing"
    chain = "its chain" if first == mention else f"the chain of {choices.words(first, mention)}"
    return f"that it belongs to {chain}"


def barrier_note(choices: Choices, barrier: Effect, other: str | None = None) -> str:
    chains = f"its chain apart from that of {other}" if other else "the two chains apart"
    return f"A hard rule keeps {chains}: {choices.wording.tell(barrier.statement)}."


def account(choices: Choices, rules: ClusteringRules, mention: int) -> Iterator[str]:
    tie, likeliest = rules.tie(mention), choices.ranked(mention)[0]
    is_first = choices.chain_of(mention)[0] == mention
    if tie and (is_first or tie.partner(mention) < mention):
        yield f"A hard rule joins it to {_link(choices, tie, mention)}."
        if not choices.kept[likeliest]:
            yield f"By its own scores it would refer back to {choices.describe(likeliest, mention)}."
        return
    yield _opening(choices, mention) if is_first else _joining(choices, mention)
    # A nudge at a later mention is part of that mention's account, unless this one has no earlier link.
    nudges = [each for each in rules.nudges(mention) if is_first or each.partner(mention) < mention]
    nudges.sort(key=lambda each: -abs(each.weight))
    told = [*nudges[:MOST_NUDGES], *[each for each in nudges if each.real][:1]]
    yield from dict.fromkeys(_nudge(choices, each, mention) for each in told)
    if tie:
        yield f"A hard rule joins it to {_link(choices, tie, mention)}."
    elif not is_first and not nudges:
        yield from _outcome(choices, mention)
    if not choices.is_new(likeliest) and not choices.kept[likeliest]:
        yield f"Its likeliest choice, {choices.describe(likeliest, mention)}, is not in one chain with it."
        barrier = rules.barrier(mention, int(choices.targets[likeliest]))
        yield (
            barrier_note(choices, barrier)
            if barrier
            else "Clustering weighs all links between two chains, and together they fell short."
        )


def _nudge(choices: Choices, nudge: Effect, mention: int) -> str:
    favours, joined = nudge.weight >= 0, choices.roots[nudge.partner(mention)] == choices.roots[mention]
    action = ("favours" if favours else "opposes") + ("" if favours == joined else ", in vain,")
    return f"A soft rule ({nudge.weight:+.2f}) {action} a link to {_link(choices, nudge, mention)}."


def _link(choices: Choices, effect: Effect, mention: int) -> str:
    partner = effect.partner(mention)
    phrase = choices.wording.tell(effect.statement, choices.names(mention, partner))
    return f"{choices.words(partner, mention)}: {phrase}"


def _opening(choices: Choices, mention: int) -> str:
    if len(choices.chain_of(mention)) == 1:
        return "It stands alone."
    row = choices.followers.get(mention)
    if row is None or choices.probabilities[row] < NOTICEABLE:
        return "It opens the chain."
    follower = choices.words(choices.sources[row], mention)
    return f"It opens the chain, and {follower} refers back to it ({choices.probabilities[row]:.1%})."


def _share(choices: Choices, mention: int) -> float:
    return float(sum(choices.probabilities[row] for row in choices.ranked(mention) if choices.kept[row]))


def _joining(choices: Choices, mention: int) -> str:
    kept = (row for row in choices.ranked(mention) if choices.kept[row])
    rows = [row for row in kept if choices.probabilities[row] >= NOTICEABLE]
    if not rows:
        return "None of its likely choices is in this chain."
    if len(rows) == 1:
        return f"It refers back to {choices.describe(rows[0], mention)}."
    listing = ", ".join(map(choices.describe, rows[:MOST_ANTECEDENTS]))
    more = " and more" if len(rows) > MOST_ANTECEDENTS else ""
    return f"Its choices in this chain add up to {_share(choices, mention):.1%}: {listing}{more}."


def _outcome(choices: Choices, mention: int) -> Iterator[str]:
    share, likeliest = _share(choices, mention), choices.ranked(mention)[0]
    needed = needed_certainty(choices.batch, choices.threshold)
    threshold = f"the threshold of {needed:.0%}"
    if share <= needed:
        yield f"That is under {threshold}, but links by way of other mentions draw it in."
    elif choices.is_new(likeliest):
        alone = f"{choices.probabilities[likeliest]:.1%}"
        yield f"Its likeliest single choice is to be new ({alone}), but a link need only pass {threshold}."
    elif abs(choices.entities.probabilities[mention] - share) > NOTICEABLE:
        yield (
            "The final probability also depends on how surely the other mentions belong together, "
            "and on how often such links proved right."
        )
