"""Whether a request is a question, and what it asks about."""

import re

from geonb.agents.choosing import ANY_INVERSION
from geonb.agents.questions.of_manual import entries_for
from geonb.agents.questions.of_notes import search_in
from geonb.agents.questions.places import names_a_place
from geonb.agents.questions.wording import MANUAL, NOTES, OTHER, PLACE, TOPICS
from geonb.agents.requests import MAX_LENGTH, Reading
from geonb.agents.requests.paths import split_request
from geonb.agents.requests.phrases import any_of, vocabulary_of
from geonb.agents.requests.reader import HOW_TO_REPEAT
from geonb.agents.requests.sentence import NUMBER, PATH, QUOTED, Sentence
from geonb.workflow.registry import workflows
from geonb.workflow.result import AgentResult

_MOST_PARTS = 4
_ASKS = "what|which|who|whom|whose|when|where|why|how|wat|wich|hows|wheres|whos"
_YES_OR_NO = "is|are|was|were|did|does|do(?= (?:i|we|you|they|any))|has|have(?= (?:i|we|any))|any"
_OPENING = (
    "(?:(?:hi|hello|hey|ok|okay|so|and|but|now|also|please|pls|thanks|sorry|just|quick question"
    "|hmm|great|[,.:!-]) )*"
)
_WANTS_TO_KNOW = (
    "(?:(?:can|could|would) you (?:please )?)?(?:tell|remind|show|give|list|print|display|get)"
    "|i (?:want|need|would like|wonder)(?: to (?:know|see))?|id like to (?:know|see)|do you know"
)
_HOW_TO = (
    "how (?:do|does|can|could|should|would|might|shall) (?:i|we|one|you|#1\\.0|a user)|how to"
    "|how i (?:can|do)|is (?:it possible|there (?:a|any) (?:way|option|setting|flag))"
    "|(?:can|does|do|will) (?:geonb|(?:it|you) (?:support|handle|accept))|should (?:i|we)"
    "|(?:what|which) (?:file )?(?:formats?|methods?|workflows?|options?|magics?|commands?)"
    "(?! (?:is|are) (?:in|the|these|those|<path>))(?! (?:was|were|did))"
    "|what (?:can|do) (?:you|geonb) do|(?:what|which|when)(?: \\w+){0,3} (?:should|must) (?:i|we)"
    "|where (?:can|do) i (?:set|change|read|learn)|help(?= [?!.]|$| on| with(?! .*<path>))"
    "|what is the (?:syntax|best way|command|option)"
)
_DEFINES = (
    "what (?:does|do)(?: \\S+){1,6} (?:mean|stand for|do|measure|control)|what means?|meaning of"
    "|(?:\\w+ ){1,3}(?:meaning|definition)(?= \\?|$)"
    "|what is meant|define|definition of|(?:what is the )?difference between"
    "|how (?:does|do)(?: \\S+){1,6} work|what is the (?:purpose|point|meaning|idea)"
    "|how (?:is|are)(?: \\S+){1,6} (?:computed|calculated|defined|estimated|chosen|determined)"
    "|(?:explain|tell me about|describe)(?! (?:the|this|that|these|my|it|why)(?!\\S))"
    "|what (?:is|are) (?!(?:the|this|that|these|those|it|its|my|our|in|inside|on|at|there|wrong"
    "|all|each|left|under|below|beneath|<path>|<quoted>)(?!\\S))\\S+"
)
_OF_THE_ZOO = (
    f"(?:{_WANTS_TO_KNOW}|what|which)(?: (?!invert|inversion)\\w+){{0,5}}"
    " (?:zoo|pre ?trained (?:models|networks))(?!.* (?:invert|inversion))"
)
# These ask for work, however they are punctuated.
_ORDERS = (
    "(?:what|how) (?:about|if)|why (?:not|dont)|(?:can|could|would|will) (?:you|we|u)"
    "(?! (?:please )?(?:tell|remind|show|give|list|print|explain|trust|summari[sz]e))"
)
_MAY_I_HAVE = "(?:can|could|may) i (?:get|have) (?:an?|(?:this|that|it) as)"
_WISHES = (
    "more|less|fewer|smaller|larger|bigger|lower|higher|better|deeper|finer|again|change|increase"
    f"|reduce|raise|use|try|make|set|drop|remove|reject|exclude|approve|delete|no|without|{NUMBER}"
)
_NEXT_QUESTION = re.compile(
    rf"\?\s+(?=\w)|,?\s+and\s+(?=(?:{_ASKS}|did|were|was)\b\s+\w+\s+\w)", re.I
)


def parts_of(request: str) -> list[Sentence]:
    """Each question of the request, with its slips mended."""
    vocabulary = vocabulary_of(*TOPICS.values())
    texts = _NEXT_QUESTION.split(request.strip(), maxsplit=_MOST_PARTS - 1)
    parts = [split_request(text, vocabulary, lambda word: False) for text in texts]
    for part in parts:
        vocabulary.mend(part)
    return parts


def topics_of(
    request: str, job: Reading, subject: AgentResult | None, *, has_data: bool
) -> tuple[str, ...]:
    """The topic of each part of a question. Empty if the request is rather the `job`.

    `subject` is the result that it would be about. `has_data`: field data were given beside it.
    """
    if len(request) > MAX_LENGTH:
        return ()
    if search_in(request):
        return (NOTES,)
    parts = parts_of(request)
    first, topics = parts[0], tuple(map(topic_of, parts))
    start = _opening(first)
    has_own_data = bool(job.workflow and job.data_path and subject is None)
    # "How would I do that in Python?" asks for the script of the run.
    if job.workflow == "code" and subject is not None and first.after(start, HOW_TO_REPEAT):
        return ()
    # "Should I drop any sites in a/b? Check them" and "what would the curves look like" are jobs.
    if first.after(start, _HOW_TO) and not (len(parts) > 1 and job.workflow):
        is_advice = first.after(start, ".*should (?:i|we)")
        is_of_it = subject is not None and (topics[0] != OTHER or first.find("here|this|there"))
        if not (is_advice and (has_own_data or is_of_it)):
            return (MANUAL,)
    if first.after(start, _OF_THE_ZOO) and not (has_data or job.data_path):
        return (MANUAL,)
    is_of_run = subject is not None and (
        topics[0] == PLACE or first.find("here|this|it|my|our|now|next")
    )
    if first.after(start, _DEFINES) and not (has_own_data or is_of_run or job.settings):
        return (MANUAL,)
    is_wish = job.workflow in ("code", "report") and first.after(start, _MAY_I_HAVE)
    if has_own_data or is_wish or first.after(start, _ORDERS) or job.then:
        return ()
    is_known = topics[0] != OTHER
    asks = first.after(start, f"{_ASKS}|{_YES_OR_NO}|can (?:i|we)|should")
    if subject is None:
        if first.after(start, "what (?:is|are) the") and not has_data and entries_for(request):
            return (MANUAL,)
        is_of_data = (job.workflow and (has_data or job.workflow == "forward")) or first.find(
            f"{PATH}|{QUOTED}"
        )
        if not (asks and is_known) or is_of_data:
            return ()
        return (
            (MANUAL,)
            if first.after(start, "what (?:is|are) the|why (?:is|are|do|does)")
            else topics
        )
    if not job.workflow:
        # Unmarked, "smaller error floor" is a wish, and only a noun or two is a question.
        is_terse = len(first.keys) - start <= 3 and not first.find(_WISHES)
        wonders = request.rstrip().endswith("?") or first.after(start, _WANTS_TO_KNOW)
        is_asked = asks or topics[0] == PLACE or (wonders and not first.find(_WISHES))
        return topics if is_asked or (is_known and is_terse) else ()
    if asks or topics[0] == PLACE:
        is_new_work = (
            job.workflow in {ANY_INVERSION, *workflows()} - _done(subject)
            and topics[0] in (OTHER, "summary", "shifts")
            and not first.find("was|were|did|has|had")
        )
        return () if is_new_work or (len(parts) > 1 and topics[-1] == OTHER) else topics
    changes = job.settings or job.period_range or job.exclude_steps or job.output_dir
    if topics[0] == "range" and request.rstrip().endswith("?") and not first.find("with|use|again"):
        return topics  # "median resistivity in the top 100 m?" sets no depth
    is_shown = first.after(start, _WANTS_TO_KNOW) or request.rstrip().endswith("?")
    # "Show the inversion's settings" names the job that was done, and asks for no other.
    is_recall = (is_shown and job.workflow in _done(subject) - {"report"}) or (
        job.workflow == "qc" and topics[0] == "fits" and first.find("fit|fits|fitting|misfit|rms")
    )
    return topics if is_known and is_recall and not changes else ()


def _opening(sentence: Sentence) -> int:
    return len(sentence.after(0, f"{_OPENING}\\S+") or range(1)) - 1


def _done(result: AgentResult) -> set[str]:
    """The names by which the work behind a result is asked for."""
    flow = result.plan.declared if result.plan else None
    general = flow and flow.wording and flow.wording.kind_of
    return {flow.name, general or "", *(step.name for step in flow.steps)} if flow else set()


def topic_of(sentence: Sentence) -> str:
    if search_in(sentence.text):
        return NOTES
    if names_a_place(sentence):
        return PLACE
    return next((name for name, w in TOPICS.items() if sentence.find(any_of(w.phrases))), OTHER)
