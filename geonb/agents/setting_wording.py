"""How people state the settings of the built-in workflows."""

from dataclasses import replace

from geonb.workflow.wording import SettingWording as Stated

_FLOOR = ("error|err|noise floor", "floor", "error")
_RHO = "resistivity|rho|rhoa|res"
_START = "start|starting|initial|begin|beginning|prior"
_FROM_HALF_SPACE = ("from a|the half space", f"{_START} from|with a|the half space")
_STATICS = "static|statics|shift"
_ROTATE = "rotate|rotated|rotating|rotation|turn|turned"
_PER_DECADE = ("per|a decade", "period|frequency|freq|point|sample per|a decade")

CRS = Stated("crs", "code", ("epsg|utm", "utm zone"))
SURVEY = (
    Stated("stations", "names", ("station|site|sounding|stn",), opposite="exclude_stations"),
    Stated("line", "label", ("line|profile",)),
    Stated("positions", "path", ("position|coordinate|coord", "position|coordinate table|file")),
    CRS,
)
EDITS = Stated("edits", "path", ("edit", "edit table|file|csv|list"))
DATA = (*SURVEY, EDITS)

_FACTORS = Stated(
    "shift_factors",
    "path",
    (
        "factor",
        "shift factor",
        "static shift factor",
        "tem|tdem ... factor|shift",
        "factor table|file",
    ),
)
_FILTER = ("filter|window",)
SHIFT_STEP = (
    *DATA,
    _FACTORS,
    Stated(
        "shift_filter",
        "choice",
        ("median", "running|moving|spatial median"),
        "median",
        under=_FILTER,
    ),
    Stated("shift_filter", "choice", ("hanning|hann",), "hanning", under=_FILTER),
    Stated(
        "shift_window",
        "count",
        ("window|filter|wide", "window|filter size|width|length"),
        counts=("station|site|point",),
    ),
)
SHIFT_SETTING = (
    _FACTORS,
    Stated(
        "static_shift",
        "choice",
        ("median|spatial filter", "spatial median filter", "filter|filtering ... static shift"),
        "filter",
    ),
    Stated(
        "static_shift",
        "choice",
        (
            "solve|solving|invert|inverting for ... static shift",
            f"solve|solving|invert|inverting for ... {_STATICS}",
            "solve|solving ... static shift",
            "static shift solved",
            "static shift as ... parameter|unknown",
        ),
        "solve",
        "none",
    ),
)

_FLOORS = (
    Stated(
        "error_floor", "fraction", (*_FLOOR, "impedance|z floor|error", "impedance|z error floor")
    ),
    Stated("resistivity_floor", "fraction", (_RHO, f"apparent|app {_RHO}"), under=_FLOOR),
    Stated("phase_floor", "angle", ("phase",), under=_FLOOR),
)
_LIMITS = (
    Stated(
        "bounds",
        "range",
        (
            "bound|bounded|constrain|constrained",
            _RHO,
            f"{_RHO} bound|limit|range|bounded|constrained",
            f"bound|limit|constrain|restrict|clamp {_RHO}",
            f"bound|limit|constrain|restrict|clamp the {_RHO}|model",
        ),
        bare=True,
    ),
    Stated(
        "bounds",
        "least",
        ("lower bound", f"min|minimum|lowest {_RHO}", f"{_RHO} above|over|min|minimum"),
    ),
    Stated(
        "bounds",
        "most",
        (
            "upper bound",
            f"max|maximum|highest|cap {_RHO}",
            f"cap the {_RHO}",
            f"{_RHO} below|under|max|maximum|capped",
        ),
    ),
)
CONTROLS = (
    Stated("max_iterations", "count", ("iteration|iter|iterate",)),
    Stated("target_rms", "number", ("rms|misfit|nrms", "rms misfit"), many="to compare"),
    Stated(
        "smoothing",
        "number",
        ("smoothing|smoothness|lambda|tau|regularisation|regularization", "trade off"),
        many="to compare",
    ),
    Stated(
        "max_depth",
        "length",
        ("depth|deep", "down to", "no deeper than", "top|upper"),
        many="to compare",
    ),
    Stated(
        "start_resistivity",
        "resistivity",
        (
            f"{_START}|background",
            f"{_START} from|with",
            f"{_START}|background model|{_RHO}",
            f"{_START} half space",
            "half space",
            *_FROM_HALF_SPACE,
        ),
        many="to compare",
    ),
    Stated("start_model", "path", (f"{_START} model",)),
    *_LIMITS,
)
FIT = (*DATA, *SHIFT_SETTING, *_FLOORS, *CONTROLS)
# The denial is part of these, since the bare words ask for another workflow.
_NO_NETWORK = tuple(
    f"{denied} {network}"
    for denied in ("without|no", "without the|a|any", "dont|not use|using", "dont|not use the|a")
    for network in ("neural net|network|start", "machine|deep learning", "network|ai|ml")
)
HALF_SPACE_START = Stated(
    "start", "choice", ("half space start", *_FROM_HALF_SPACE, *_NO_NETWORK), "half-space", "neural"
)
LAYERED = (
    *FIT,
    HALF_SPACE_START,
    Stated("layers", "count", ("layer|nlayers",)),
    Stated("component", "choice", ("det|determinant|zdet",), "det"),
    Stated("component", "choice", ("xy|zxy",), "xy"),
    Stated("component", "choice", ("yx|zyx",), "yx"),
)

_TIPPER = Stated("mode", "extra", ("tipper|vtf", "tipper mode"), "tipper", "te+tm")
_STRIKE = Stated(
    "strike",
    "angle",
    (
        f"strike|{_ROTATE}",
        "geoelectric|regional strike",
        f"{_ROTATE} it|them|data|everything",
        f"{_ROTATE} the data|tensor|impedance|grid|mesh",
        f"{_ROTATE} to ... strike",
    ),
    many="to compare",
)
_MESHED = (
    Stated("tipper_floor", "fraction", ("tipper",), under=_FLOOR),
    Stated("topography", "choice", ("topography|topo",), "auto", "flat"),
    Stated("topography", "choice", ("flat", "flat topography|topo|surface"), "flat"),
    Stated(
        "cell_size",
        "length",
        ("cell|column|mesh|grid", "cell|column|mesh|grid size|width|spacing"),
        many="to compare",
    ),
    _STRIKE,
)
SMOOTHING_RATIO = Stated(
    "smoothing_ratio",
    "number",
    (
        "ratio",
        "smoothing|aspect|hv ratio",
        "horizontal|lateral smoothing",
        "times|x smoother horizontally|laterally",
        "h /|:|to v ratio|smoothing",
        "h /|:|to v smoothing ratio",
        "horizontal to|/|: vertical ratio|smoothing",
        "horizontal to|/|: vertical smoothing ratio",
    ),
    many="to compare",
)
_SECTION = (
    *_MESHED,
    Stated("mode", "part", ("te", "te mode", "e polarisation|polarization"), "te"),
    Stated("mode", "part", ("tm", "tm mode", "h|b polarisation|polarization"), "tm"),
    Stated("mode", "part", ("both mode|polarisation|polarization", "tetm"), "te+tm"),
    _TIPPER,
    SMOOTHING_RATIO,
)
PROFILE = (*FIT, *_SECTION)
# Without "with", these words would name a network to train.
_NAMED = ("with|using the|my network called|named", "with|using network called|named")
_REFINE = (
    Stated("refine", "choice", ("refine|refined|refinement|refining",), "true", "false"),
    Stated("refine", "choice", ("unrefined", "network only|alone"), "false"),
)
QUASI_3D = (
    *LAYERED,
    Stated("network", "label", ("network|net|checkpoint", "zoo model", *_NAMED)),
    *_REFINE,
    *(each for each in _MESHED if each.name == "topography"),
    SMOOTHING_RATIO,
    Stated("slice_depths", "length", ("slice|slices", "depth slice|slices"), many="in order"),
)
ANY_FIT = (*LAYERED, *_SECTION)
VOLUME = (
    *FIT,
    *_MESHED,
    Stated("mode", "part", ("full tensor|impedance|z", "full impedance tensor"), "full"),
    Stated("mode", "part", ("off diagonal",), "off_diagonal"),
    replace(_TIPPER, opposite="full"),
    Stated("periods_per_decade", "count", _PER_DECADE, under=("decimate|resample|interpolate",)),
    Stated("covariance", "number", ("covariance", "covariance smoothing")),
)

_DIMENSIONS = tuple(
    Stated("dim", "choice", (f"{n}d", f"{n} dimension|dimensional"), str(n)) for n in (1, 2, 3)
)
DIMENSION = _DIMENSIONS[:2]
_NETWORK = (
    Stated("network", "label", ("network|net|model|checkpoint", "zoo model", *_NAMED)),
    *_REFINE,
)
NEURAL = (
    *ANY_FIT,
    *_DIMENSIONS,
    Stated("dim", "choice", ("quasi|pseudo 3d", "spatially constrained"), "3"),
    *_NETWORK,
)
ENSEMBLE = (
    *LAYERED,
    *_NETWORK,
    Stated(
        "realisations", "count", ("realisation|realization|member|draw|sample", "ensemble of|size")
    ),
    Stated("seed", "count", ("seed", "random seed")),
)
FORWARD = (
    *(replace(each, opposite="") for each in SURVEY),
    *DIMENSION,
    Stated("earth_model", "path", ("earth model", "block|layer table")),
    Stated("resistivities", "resistivity", (_RHO,), many="in order", bare=True),
    Stated("resistivities", "tally", ("layer",)),
    Stated(
        "thicknesses", "length", ("thick|thickness|thicknesses|h|layer", "of|for"), many="in order"
    ),
    Stated("strike", "angle", ("strike",)),
    Stated("noise", "fraction", ("noise", "gaussian|random noise")),
    Stated("seed", "count", ("seed",)),
)
ROTATION = (*DATA, Stated("azimuth", "angle", (*_STRIKE.phrases, "azimuth|angle|to"), bare=True))
ARROWS = (
    *DATA,
    Stated(
        "arrow_convention",
        "choice",
        ("parkinson", "parkinson convention", "point|pointing toward|to|at ... conductor"),
        "parkinson",
    ),
    Stated(
        "arrow_convention",
        "choice",
        ("wiese", "wiese convention", "point|pointing away from ... conductor"),
        "wiese",
    ),
)
DECIMATION = (
    *DATA,
    Stated("per_decade", "count", _PER_DECADE),
    Stated("keep_every", "ordinal", ("period|frequency|freq|point|sample",), bare=True),
)
DENOISING = (
    *DATA,
    Stated("denoising", "choice", ("smooth|smoothing|smoothed",), "smooth", "spikes"),
    Stated("spike_threshold", "number", ("threshold|sigma", "spike threshold")),
)
EXPORT = (
    *DATA,
    *SHIFT_SETTING,
    Stated(
        "qc_edits",
        "choice",
        ("qc|qcs edit|rejection|correction|mask",),
        "apply",
        "ignore",
    ),
)
