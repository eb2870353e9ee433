"""How people ask for each built-in workflow.

Workflows that do not run yet are here too, so that a request for one is declined by name and
never mistaken for another.
"""

from geonb.workflow.wording import SettingWording, Wording

_DATA = (
    SettingWording(
        "stations", "names", ("station|site|sounding|stn",), opposite="exclude_stations"
    ),
    SettingWording("edits", "path", ("edit", "edit table|file|csv|list")),
)
_FIT = (
    *_DATA,
    SettingWording("error_floor", "fraction", ("error|err|noise floor", "floor", "error")),
    SettingWording("max_iterations", "count", ("iteration|iter|iterate",)),
    SettingWording("target_rms", "number", ("rms|misfit|nrms", "rms misfit")),
    SettingWording("smoothing", "number", ("smoothing|lambda|regularisation|regularization",)),
    SettingWording("max_depth", "length", ("depth|deep", "down to", "no deeper than", "top|upper")),
)
_LAYERED = (
    *_FIT,
    SettingWording("layers", "count", ("layer|nlayers",)),
    SettingWording("component", "choice", ("det|determinant|zdet",), value="det"),
    SettingWording("component", "choice", ("xy|zxy",), value="xy"),
    SettingWording("component", "choice", ("yx|zyx",), value="yx"),
)

# Static shift joins the chain of `invert` and `invert_1d` once that step exists. Until then a
# request for both gets a question, not an inversion of uncorrected data.
_CHECKED = ("qc", "report")
_CORRECTED = (*_CHECKED, "static_shift")
_DIMENSIONS = ("invert_1d", "invert_2d", "invert_3d")
_READY = "ready|prep|prepare for"
_CORRECT = "correct|correcting|remove|removing|fix|estimate|apply"


def _in_dimensions(n: int) -> tuple[str, ...]:
    return f"{n}d", f"{n} d", f"{n} dimension|dimensional|dim", f"dim|dimension {n}"


WORDING: dict[str, Wording] = {
    "qc": Wording(
        "quality control",
        phrases=(
            "qc|qa|qaqc|qced|qcing|q.c",
            "quality",
            "quality control|check|assessment|assurance|screening",
            "sanity|health|data check",
            "check|assess|review|inspect|screen|vet|validate ... quality",
            "report on ... quality",
        ),
        hints=(
            "check|inspect|screen|vet|validate|audit|diagnose|diagnostic|flag",
            "noisy|noise|outlier|spike|spiky|dodgy|suspect|suspicious|unreliable|snr|junk",
            "garbage|rubbish|corrupt|corrupted|faulty|scatter|scattered|coherence|powerline",
            "how do|does|is|are ... look|looking",
            "have|take a look",
            "ready for|to",
            "weird|strange|odd|funny|wonky|ugly|glitch|artefact|artifact|interference|contaminated",
            "reoccupy|reacquire|remeasure|resurvey",
            "once over",
            "signal to noise",
            "pseudosection|examine|evaluate|assess|verify|review|eyeball",
            "can i|we trust",
            "in good|decent shape",
            "bad|dead|broken|poor|worst|problem ... station|site|data|sounding|point|frequency",
            "missing ... frequency|freq|period|data|value",
            "dead band|channel",
            "big|large|huge|high error",
            "good|decent|clean|usable data",
            "gap",
            "near field",
            "out of quadrant",
            "anything|something|what wrong|odd|off",
            "any problem|issue|good",
            "how good|clean|bad|reliable",
            "good|clean enough",
            "usable|trustworthy",
            "look over|through|ok|okay",
        ),
        lookalikes=("qualify", "publication|print|high|better quality"),
        includes=("report",),
        skippable=True,
        settings=_DATA,
    ),
    "static_shift": Wording(
        "static shift correction",
        phrases=(
            "static shift",
            "static|ss correction|removal",
            "static shift correction|removal",
            "statics",
            "galvanic shift|distortion|offset",
            f"{_CORRECT} ... static shift",
            f"{_CORRECT} ... static",
            "deshift|destatic",
        ),
        hints=(
            "curve|rho|resistivity ... offset|shifted|parallel|split",
            "constant|parallel|vertical factor|offset|shift",
            f"{_CORRECT} ... offset|shift",
        ),
        lookalikes=("refraction|elevation|residual static",),
        includes=_CHECKED,
        skippable=True,
        settings=_DATA,
    ),
    "phase_analysis": Wording(
        "phase tensor analysis",
        phrases=(
            "phase tensor",
            "phase|pt analysis|ellipse",
            "dimensionality|strike|skew|ellipticity",
        ),
        hints=(
            "ellipse|pt|beta|phimin|phimax|swift|bahr",
            "groom bailey",
            "rose diagram|plot",
            "induction arrow|vector",
            "is|are|whether ... 1d|2d|3d",
            "look|looks 1d|2d|3d",
            "how 1d|2d|3d",
        ),
        lookalikes=("phrase",),
        includes=_CORRECTED,
        settings=_DATA,
    ),
    "invert": Wording(
        "inversion",
        phrases=(
            "invert|inverting|inversion|reinvert|inv",
            "get|need|want ... inverted",
            "inverse model|modelling|modeling",
            "resistivity|conductivity section|model|profile|image",
            "resistivity|conductivity ... depth",
            "resistivity cross section",
        ),
        hints=(
            "result|model|section|image|imaging|tomography|tomo|volume",
            "process|fit|run|try|solve|estimate|predict|recover",
            "do a|1d|2d|3d",
            "occam|smooth",
            "depth to bedrock|basement|rockhead",
        ),
        lookalikes=(
            "inert|inverter|invent|invest|insert",
            "temperature|matrix inversion",
            "invert ... axis|axes|colour|color|colormap|colourmap|colorbar|matrix|sign|polarity",
        ),
        includes=_CHECKED,
        settings=_LAYERED,
    ),
    "invert_1d": Wording(
        "1D inversion",
        kind_of="invert",
        qualifiers=(*_in_dimensions(1), "layered", "layer cake", "stitched", "occam1d"),
        hints=("occam1d", "layered earth|model"),
        includes=_CHECKED,
        settings=_LAYERED,
    ),
    "invert_2d": Wording(
        "2D inversion",
        kind_of="invert",
        qualifiers=(*_in_dimensions(2), "2.5d"),
        includes=_CORRECTED,
        settings=_FIT,
    ),
    "invert_3d": Wording(
        "3D inversion",
        kind_of="invert",
        qualifiers=(*_in_dimensions(3), "quasi 3d", "volume|cube"),
        includes=_CORRECTED,
        settings=_FIT,
    ),
    "ai_inversion": Wording(
        "neural-network inversion",
        kind_of="invert",
        qualifiers=(
            "ai|ml|nn|cnn|resnet|unet|neural|pretrained|zoo|train|trained|network|pinn|mlp|surrogate",
            "neural|trained net|network",
            "deep|machine learning",
        ),
        hints=("cnn|resnet", "neural net|network", "deep|machine learning"),
        lookalikes=("neutral",),
        includes=_CORRECTED,
        outranks=_DIMENSIONS,
        settings=_DATA,
    ),
    "ensemble": Wording(
        "ensemble inversion",
        phrases=("ensemble", "monte carlo", "mcmc|bootstrap"),
        kind_of="invert",
        qualifiers=(
            "bayesian|stochastic|perturbed|realisation|realization|probabilistic|uncertainty|posterior",
            "confidence|credible interval|bound",
        ),
        hints=(
            "uncertainty|uncertain",
            "range|lot|suite of ... model",
            "well constrained",
            "equivalent model",
        ),
        includes=_CORRECTED,
        outranks=(*_DIMENSIONS, "ai_inversion"),
        settings=_LAYERED,
    ),
    "joint_inversion": Wording(
        "joint inversion",
        phrases=("cross gradient",),
        kind_of="invert",
        qualifiers=("joint|jointly|together|simultaneous|simultaneously|coupled|combined",),
        includes=(*_CORRECTED, "ert_inversion", "refraction"),
        outranks=_DIMENSIONS,
        settings=_FIT,
    ),
    "occam2d": Wording(
        "Occam2D input files",
        phrases=("occam 2d", f"{_READY} occam 2d", "occam ... input|file|startup|mesh|format"),
        includes=_CORRECTED,
        outranks=("invert", "invert_2d", "export_edi"),
        settings=_FIT,
    ),
    "modem": Wording(
        "ModEM input files",
        phrases=("mod em", f"{_READY} mod em"),
        lookalikes=("mode|modern",),
        includes=_CORRECTED,
        outranks=("invert", "invert_2d", "invert_3d", "export_edi"),
        settings=_FIT,
    ),
    "mare2dem": Wording(
        "MARE2DEM input files",
        phrases=("mare2dem|mare2d", f"{_READY} mare2dem"),
        includes=_CORRECTED,
        outranks=("invert", "invert_2d", "export_edi"),
        settings=_FIT,
    ),
    "forward": Wording(
        "forward modelling",
        phrases=(
            "forward|fwd model|modelling|modeling|response|calculation|calc|problem|run",
            "simulate|simulation",
            "synthetic|theoretical ... response|curve",
            "compute|calculate|predict|model ... response",
        ),
        hints=("forward|fwd", "would ... look|see|measure", "half space", "response of|for|over"),
        lookalikes=("stimulate",),
        includes=("report",),
    ),
    "export_edi": Wording(
        "EDI export",
        phrases=(
            "export|convert|write|save|turn|reformat|translate ... to|as|into edi",
            "export|convert|rewrite ... edi",
            "write|make|create|generate edi",
            "write out|new|corrected ... edi",
            "edi export|conversion",
        ),
        hints=("to|as|into edi", "to|as|into an edi", "edi format"),
        includes=("qc", "static_shift"),
        settings=_DATA,
    ),
    "ert_inversion": Wording(
        "ERT inversion",
        kind_of="invert",
        qualifiers=(
            "ert|eri|dc|ves|wenner|schlumberger|res2dinv|syscal|supersting|electrode",
            "dipole|pole dipole|pole",
            "electrical|resistivity tomography|imaging",
            "electrical resistivity",
            "gradient array",
        ),
        suffixes=(".ohm", ".stg", ".urf", ".tx0", ".amp"),
        includes=_CHECKED,
        outranks=_DIMENSIONS,
    ),
    "ert_timelapse": Wording(
        "time-lapse ERT inversion",
        phrases=("time lapse",),
        kind_of="invert",
        qualifiers=("4d|monitoring|baseline|difference|ratio",),
        hints=(
            "resistivity ... change|changed",
            "change|changed ... between|over|since",
            "repeat|repeated|monthly|weekly|daily ... survey|ert",
            "what changed",
            "before and after",
        ),
        includes=(*_CHECKED, "ert_inversion"),
        outranks=_DIMENSIONS,
    ),
    "water_content": Wording(
        "water content",
        phrases=("water|moisture content|saturation", "moisture|archie|saturation", "waxman smits"),
        hints=("how wet",),
        includes=(*_CHECKED, "invert", "ert_inversion", "ert_timelapse"),
    ),
    "refraction": Wording(
        "seismic refraction",
        phrases=("refraction|srt", "first break|arrival", "velocity|vp section|model|tomography"),
        kind_of="invert",
        qualifiers=("seismic|traveltime|pick|velocity|vp", "travel time", "shot gather|record"),
        lookalikes=("retraction|rarefaction",),
        suffixes=(".sgt", ".sgy", ".segy", ".sg2", ".seg2"),
        includes=_CHECKED,
        outranks=_DIMENSIONS,
    ),
    "borehole_model": Wording(
        "borehole model",
        phrases=(
            "geological|geologic|geology|ground|lithology|lithological|stratigraphic model",
            "borehole|drillhole|geological|implicit model|modelling|modeling",
            "3d geological|geologic|geology|ground model",
            "model ... borehole|drillhole|geology|stratigraphy|lithology",
        ),
        hints=(
            "borehole|drillhole|lithology|stratigraphy|strata|ags",
            "drill|bore hole|log",
            "interpolate|krige|correlate ... contact|horizon|surface|unit|top|log",
        ),
        includes=_CHECKED,
    ),
    "classify": Wording(
        "file classification",
        phrases=("classify|classification|inventory", "identify ... file"),
        hints=(
            "kind|type|sort of file|data",
            "file type|format",
            "what|which file",
            "what are|each|these|those ... file",
            "what is in|inside|what",
            "what ... sent|gave",
            "sort out|through",
            "scan|catalogue|catalog|triage",
        ),
    ),
    "report": Wording(
        "report",
        phrases=("report|reporting", "write up", "write it|this|that up"),
        hints=("summary|summarise|summarize|deliverable",),
        lookalikes=("report which|what|whether|any|back|how", "report ... bug", "bug report"),
        skippable=True,
    ),
    "code": Wording(
        "Python script",
        phrases=(
            "script",
            "py|python file",
            "python|source code",
            "generate|export|write|give|show ... code",
        ),
        hints=("code|python|py",),
    ),
    "full": Wording(
        "full workflow",
        phrases=(
            "full|whole|complete|entire ... workflow|pipeline|chain|processing",
            "end to end",
            "start to finish",
            "do|run everything",
            "full|whole|complete|entire processing workflow|pipeline|chain",
            "whole lot|thing",
            "all ... step",
        ),
        hints=("pipeline", "the works"),
        includes=(*_CORRECTED, "phase_analysis", "invert"),
        settings=_FIT,
    ),
}
