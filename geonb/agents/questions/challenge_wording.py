"""How people argue with a section. These are patterns for `Sentence.find`."""

from geonb.agents.requests.sentence import NUMBER
from geonb.workflow.wording import Wording

FEATURE_TEST, EQUIVALENT, COMPARE = "feature_test", "equivalent_models", "compare"
CHALLENGES = (FEATURE_TEST, EQUIVALENT, COMPARE)

# What a region is said to be, by the quantity and whether that is higher than around it.
CLAIMS = {
    ("resistivity", False): "conductors?|conductive(?! than)|low (?:resistivity|rho)"
    "|resistivity low|high conductivity",
    ("resistivity", True): "resistors?|resistive(?! than)|high (?:resistivity|rho)"
    "|resistivity high|low conductivity",
    ("velocity", False): "slow|low (?:velocity|speed)|velocity low|lvz|lvl",
    ("velocity", True): "fast|high (?:velocity|speed)|velocity high",
}
LAYER = "layers?|layering|horizon|beds?|basement|bedrock|cap|cover|aquifer|crust|overburden|sheet"
BODY = (
    "body|bodies|blobs?|anomaly|anomalies|patch|spot|lens|block|pocket|void|cavity|dyke|dike|plume"
    "|channel|boulder|fault|pipe|bump|blip|bullseye|intrusion|trough|box"
    "|(?:the|this|that) (?:low|high)"
)
FEATURE = "|".join(
    [
        *CLAIMS.values(),
        LAYER,
        BODY,
        "features?|zones?|structures?|regions?|areas?|targets?|contrast",
    ]
)
_DATA = "(?:data|readings|picks|measurements|observations|soundings|curves|times|fit)"
_NEEDS = (
    "(?:needs?|requires?|supports?|demands?|wants?|justify|justifies|insists?|calls? for|sees?"
    "|resolves?|constrains?|backs?|cares?|confirms?|warrants?|senses?|prefers?)"
)
# These ask for a test even with no region, and so get a question back.
IS_IT_REAL = (
    "real(?! (?:part|data|survey|time|example|world|field|and imag\\w*))|genuine|spurious"
    "|art[ei]facts?|(?:really|actually|truly) (?:there|exists?|present)|feature test|test feature"
    f"|(?:required|needed|supported|demanded|justified|warranted) by(?: \\w+)? {_DATA}"
)
IS_IT_NEEDED = (
    "required|requires?|needed|necessary|essential|supported|justified|warranted|robust|significant"
    "|resolved|constrained|believe|believable|credible|trust|trusted|trustworthy|reliable|exists?"
    "|test|testing|verify|challenge|evidence|(?:have|has|need|needs) to be|must|legit|matters?"
    f"|{_DATA}(?: \\w+){{0,2}} {_NEEDS}|(?:do|does|would) \\w+(?: \\w+)? need"
    "|(?:do|fit|live) without|(?:make|makes|made|making)(?: it)? up|invent|invents|invented"
    "|(?:just|only|merely)(?: \\w+){0,2} (?:noise|smoothing|smearing|regularisation)"
    f"|(?:remove|removed|removing|without|take out|rid of)(?=.* (?:{_DATA}|misfit|chi2|rms))"
)
PLAINLY_NEEDED = (
    "required?|requires|need|needed|necessary|supports?|supported|believable|credible|legit"
)
YES_OR_NO = "am|is|are|do|does|would|will|could|can|should|must|might"
# With these, numbers are rather a setting, a drawing or a look at the section.
NO_TEST = (
    "mesh|cells?|layers|smoothing|errors?|iterations?|max|maximum|hz|khz|periods?|%|use|using"
    "|draw|mark|plot|zoom|crop|label|mean|median|average|lowest|highest|what is|which|why"
)
COULD_IT_BE = (
    "could|can|might|may|would|what if|allows?|allowed|permits?|compatible|consistent|possible"
    "|rules? out|ruled out|excludes?|force|set|fix|replace|instead|tolerate"
)
# With these, the value in a test is one to try, and not what the section shows.
TRIES_A_VALUE = f"{COULD_IT_BE}|be|if|against|compared|versus|vs|than|values?|background|host"
HOW_LIKELY = (
    "probability|probabilities|prob|probable|probably|likely|likelihood|chances?|odds|confident"
    "|p(?= \\()"
    "|how (?:sure|certain)|(?:share|fraction|percentage|many) of(?: the)?(?: \\w+)? models"
)
HOW_UNCERTAIN = (
    "uncertain|uncertainty|uncertainties|error bars?|confidence|interval|spread of|credible range"
    "|how (?:well|tightly|precisely|accurately|accurate|precise|sure|certain|reliable|much)"
    "(?! (?:does|did) (?:it|the model) fit)|plus or minus|tolerance"
)
DEPTH_RANGE = (
    f"{HOW_UNCERTAIN}|range|vary|varies|(?:could|might|can|may) (?:\\S+ ){{0,8}}(?:be|lie)"
    "|shallowest|deepest|(?:min|minimum) and (?:max|maximum)|bounds on|limits on|p10|p90"
)
AN_INTERFACE = "bedrock|rockhead|refractor|interface|basement"
DEPTH_TO = (
    "depths? (?:\\w+ )?(?:to|of|for|at which)|how (?:deep|shallow)|interface|contour|refractor"
    "|boundary|top of|base of"
)
A_DEPTH = f"depths?|deep|shallow|{DEPTH_TO}|{AN_INTERFACE}"
EQUIVALENTS = (
    "(?:equivalent|alternative|alternate|equally (?:good|valid|well fitting)) "
    "(?:models?|sections?|solutions?|earths?)|(?:model )?equivalence|non ?unique(?:ness)?"
    "|only (?:model|section|solution) (?:that|which)|how unique|(?:model|section|solution) unique"
    "|(?:other|different|(?:ensemble|family|range|set) of)(?: \\S+)? (?:models|sections|solutions)"
    "(?: \\w+){0,3} (?:fit|fits|fitting|explain|match)|what else (?:\\w+ ){0,2}(?:fits?|explains?)"
)
AN_ENSEMBLE = f"ensemble of(?: {NUMBER})? (?:models|sections)"
MANY = (
    "(?:(?:equivalent|alternative|other|different) )?"
    "(?:models|sections|reali[sz]ations|members|draws|samples)"
)
COMPARES = (
    "compare|compares|compared|comparing|comparison|differs?|differences?|different|diff|vs|versus"
    "|against|side by side|changed?|contrast|better|next to"
)
PLAINLY_COMPARES = "compare|compared|compares|comparison|differs?|diff|side by side|better"
AN_EARLIER_RUN = (
    "(?:previous|earlier|last|latest|other|two|both|#2\\.0)(?: \\S+)? "
    "(?:runs?|results?|inversions?|sections?|models?|one)|before|them|these|both|the #2\\.0"
    "|previous(?= [?.]|$)"
)
OTHER_WORK = (
    "invert|reinvert|inverting|redo|rerun|qc|export|denoise|decimate|rotate|train|classify"
    "|forward|synthetic|simulate|script|report|start(?:ing)? (?:model|from)|floor|bounds?(?! on)"
)
FOLLOWS = "and|what about|how about|now|same|also|try|then|or|again|ok|at|between|from|under"
FILLER = (
    f"{FOLLOWS}|what|how|about|the|a|an|of|for|with|in|on|to|it|that|this|there|is|one|other"
    "|but|please|test|thing|question|instead|here|if|were|was|okay|so|deeper|shallower|further"
    "|stations?|sites?|electrodes?|sensors?|below|beneath|near|around|line|do|use|depth|threshold|[^\\w#<]+"
)
# Slips in these are mended.
SPELT = Wording(
    "",
    (
        "required|conductor|conductive|resistor|resistive|artefact|artifact|probability|equivalent"
        "|necessary|supported|compare|uncertainty|anomaly|between|along|depth|distance|needed",
    ),
)
