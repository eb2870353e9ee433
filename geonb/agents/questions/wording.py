"""How people ask about a result. The first topic that has a matching phrase is the one meant."""

from geonb.workflow.wording import Wording

MANUAL, NOTES, PLACE, OTHER = "manual", "notes", "place", "other"
PARTS = "station|site|sounding|electrode|shot|hole|borehole|period|frequency|survey|geophone"
PARTS += "|te|tm|smoothing"
_FIT = "fit|fitted|fitting|misfit|rms|nrms|chi|chi2|χ²|χ|residual|match|matched|error"
_MOST = "worst|worse|poorly|poor|poorest|badly|bad|highest|largest|biggest|best|lowest|smallest"
_MOST += "|better"
_GONE = (
    "rejected|reject|rejection|removed|excluded|exclude|dropped|drop|discarded|masked|omitted"
    "|ignored|skipped|thrown|threw|edit|edited|culled|filtered|lost|remove|discard"
)
_QUANTITY = "resistivity|rho|velocity|chargeability|conductivity|value|moisture|content"

TOPICS: dict[str, Wording] = {
    "approval": Wording("who approved it", (
        "approved|approve|approval|approver|authorised|authorized|okayed|cancelled|decision",
        "signed|sign ... off", "who ran|did|decided|signed",
    )),
    "time": Wording("the time and cost", (
        "how long ... take|took|run|ran|last", "how fast|slow|quick|quickly", "run|wall|cpu time",
        "elapsed|duration|timing|slowest|cost|dollar|spent", "time ... take|took|taken",
        "how many second|minute", "took ... longest|long",
    )),
    "date": Wording("when it was run", (
        "when|date|day ... run|ran|made|done|finish|finished|computed|saved|created|inverted",
        "what time ... run|ran|finish|finished", "run|result|its date", "timestamp",
        "date of ... run|result|inversion|job|model|report", "how old ... run|result|model|this",
        "when was this|that|it",
    )),
    "version": Wording("the version that made it", ("what|which version", "geonb version")),
    "files": Wording("where its files are", (
        "where ... file|report|result|output|figure|plot|model|saved|stored|written|table|edi|csv",
        "output|run|result folder|directory|dir|file|path", "file ... written|saved|made|produced",
        "file ... write|save|make|produce|create|created", "path|link to|of", "where ... save|put",
        "what|which|list ... figure|plot|output", "list ... file",
    )),
    "rejected": Wording("what was rejected", (
        _GONE, "left|leave|throw out|away",
        "data|reading|pick|point ... kept|keep|used|usable|survived",
        "not used", "what happened to|at", "much|share|percentage|fraction ... kept|keep",
    )),
    "depth": Wording("the depth to trust", (
        "how deep|far ... trust|see|reliable|believe|resolve|resolved|go|reach|valid|constrained",
        "depth of investigation|penetration", "investigation|penetration|reliable|supported depth",
        f"{PARTS} ... deepest|shallowest", "doi",
        "depth ... trust|trusted|reliable|believe|resolved|support|supported|valid|reach",
        "trust|believe|reliable|resolved ... depth|deep|down", "max|maximum depth",
    )),
    "shifts": Wording("its static shifts", ("shift|shifted|statics|moved",)),
    "fits": Wording("which data fit worst", (
        f"{PARTS}|one|data|where ... {_MOST} ... {_FIT}", f"{_MOST} ... {_FIT} ... {PARTS}",
        f"{PARTS}|one|data|where ... {_FIT} ... {_MOST}|well|least", f"{_MOST} {PARTS}|fit|fitting",
        f"{_FIT} per|by|each ... {PARTS}", f"{_FIT} ... each|every {PARTS}", f"{PARTS} ... {_MOST}",
        f"{PARTS} ... not|dont|didnt|miss|missed|fail|failed ... fit|target|converge|converged",
        f"which|many {PARTS} ... {_FIT}|converge|converged", f"{PARTS} misfit|rms",
    )),
    "settings": Wording("its settings", (
        "setting|parameter|option|configuration|config|setup|assumption|assumed|assume",
        "floor|smoothing|lambda|regularisation|regularization|mesh|component|mode|engine|solver",
        "starting|start|initial model|resistivity", "target rms|misfit ... was|used|set",
        "what|which target", "period|frequency range|band ... used|use|inverted", "cell size",
        "how many layer|cell|realisation|realization", "error ... used|use|assigned", "porosity",
        "did ... use|include", "was|were ... used|included",
    )),
    "misfit": Wording("the misfit", (
        "rms|rsm|nrms|misfit|chi|chi2|χ²|χ|converge|converged|convergence|iteration|residual",
        "fit|fitted|accurate|accuracy", "blind test|error", "reach|reached|hit|meet|met ... target",
    )),
    "warnings": Wording("its warnings", (
        "warning|warn|caveat|concern|worry|worried|limitation", "need|needs review",
        "fail|failed|failure|succeed|succeeded|successful|status", "did ... work|finish",
        "went|go wrong", "what ... do now|next|about",
        "any|the error", "can i|we trust|use|rely", "reliable|trustworthy",
    )),
    "findings": Wording("what the checks found", (
        "finding|issue|problem|fault|flag|flagged|noisy|noise|outlier|suspect|dead|quality",
        "qc|check ... find|found|say|said|show", "is|was wrong", "anything wrong|odd|bad",
        "good|clean enough", "any good",
    )),
    "units": Wording("its units", (
        "thickest|thinnest|thick|thickness|volume|stratigraphy|sequence",
        "unit|lithology|strata|formation|geology",
    )),
    "range": Wording("the range of its model", (
        f"range|min|minimum|max|maximum|lowest|highest|median|mean|average|typical ... {_QUANTITY}",
        f"{_QUANTITY} range", "most|least conductive|resistive", "conductor|resistor",
        "fastest|wettest|driest", "how conductive|resistive",
    )),
    "roles": Wording("the roles of its files", (
        "role|unknown|unidentified|unrecognised|unrecognized|identified|classified|recognised",
        "survey|method ... found|find",
    )),
    "steps": Wording("its steps", ("step|stage|trace", "what did you do|run", "what was done|run")),
    "data": Wording("its data", (
        f"how many {PARTS}|reading|pick|data|file|measurement", "period|frequency range|band",
        "what|which data|file|input|survey|period|frequency", "input|source data|file",
        f"list|name|which|what ... {PARTS}", "how long ... line|profile",
        "spacing|array", "how far apart", "line|profile length",
    )),
    "summary": Wording("a summary", (
        "summary|summarise|summarize|overview|recap|outcome|headline", "key|main number|result",
        "how did ... go",
        "what does this|it|that mean|show",
        "what did ... find|get|show", "result",
    )),
}  # fmt: skip
