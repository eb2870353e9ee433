"""Settings, declared once for Python, magics, the command line, forms and the reference."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from geonb.errors import SettingsError, suggest
from geonb.files.documents import Json


class Settings(BaseModel):
    """Base of an agent's settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    # The values that give what was proposed before a setting existed, if its default does not.
    formerly: ClassVar[Json] = {}


S = TypeVar("S", bound=Settings)
SPELLINGS = {"realizations": "realisations"}


def setting(
    default: Any,
    title: str,
    help: str,
    *,
    unit: str = "",
    solver: bool = False,
    for_all: bool = False,
    **limits: Any,
) -> Any:
    """Declare a setting. `solver` marks one that "allow variations" lets a later run change.

    `for_all` marks a help that covers every method with this setting, so that options show it.
    """
    extra: Json = {"unit": unit, "solver": solver, "for_all": for_all}
    return Field(default, title=title, description=help, json_schema_extra=extra, **limits)


def taken(model: type[Settings], *names: str) -> dict[str, Any]:
    """These settings of another model, as arguments of pydantic's `create_model`."""
    return {name: (model.model_fields[name].annotation, model.model_fields[name]) for name in names}


def trait(field: FieldInfo, name: str) -> Any:
    """The `unit`, `solver` or `for_all` that `setting` gave a field."""
    extra = field.json_schema_extra
    return extra.get(name) if isinstance(extra, dict) else None


def is_fraction(field: FieldInfo) -> bool:
    """Whether the setting is a `Fraction`, or perhaps one."""
    optional = (m for each in get_args(field.annotation) for m in getattr(each, "__metadata__", ()))
    return any(getattr(each, "func", None) is _fraction for each in (*field.metadata, *optional))


def respelled(values: Mapping[str, Any]) -> Json:
    """With each setting under its one name."""
    for other, name in SPELLINGS.items():
        if other in values and name in values:
            raise SettingsError(f"{name} and {other} are one setting", "Give one of them")
    return {SPELLINGS.get(name, name): value for name, value in values.items()}


def validate(model: type[S], values: Mapping[str, Any]) -> S:
    """`values` as settings. An unknown name or a bad value raises SettingsError."""
    values = respelled(values)
    for name in values:
        if name not in model.model_fields:
            remedy = suggest(name, model.model_fields) if model.model_fields else "Leave it out"
            raise SettingsError(f"There is no setting {name!r}", remedy)
        member = model.model_fields[name]
        takes_truth = member.annotation is bool or "yes" in get_args(member.annotation)
        if isinstance(values[name], bool) and not takes_truth:
            raise SettingsError(f"{name} cannot be {values[name]}", member.description or "")
    try:
        return model.model_validate(dict(values))
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        why = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        raise SettingsError(
            f"{name} cannot be {values[name]!r:.80}: {why}",
            model.model_fields[name].description or "",
        ) from None


def canonical(model: type[Settings], values: Mapping[str, Any]) -> Json:
    """The given settings alone, validated, as JSON in which equal requests are equal."""
    return validate(model, values).model_dump(mode="json", exclude_unset=True)


def _fraction(value: Any) -> Any:
    if isinstance(value, str) and value.strip().endswith("%"):
        return round(_number(value.strip()[:-1]) / 100, 12)
    return value


def _number(text: Any) -> float:
    try:
        return float(text)
    except (TypeError, ValueError):
        raise ValueError(f"{text!r} is not a number") from None


def _range(value: Any) -> tuple[float | None, float | None] | None:
    if value is None:
        return None
    if isinstance(value, str):
        value = re.split(r"\s*[,:]\s*|\s+", value.strip().strip("[]()"))
    if not hasattr(value, "__len__") or len(value) != 2:
        raise ValueError("it takes two numbers")
    low, high = (
        None if end is None or str(end).lower() in ("", "none", "inf") else _number(end) or None
        for end in value
    )
    if any(end is not None and not 0 < end < math.inf for end in (low, high)):
        raise ValueError("its ends must be positive")
    if low is not None and high is not None and low >= high:
        raise ValueError("the smaller number comes first")
    return low, high


def _names(value: Any) -> Any:
    if isinstance(value, str):
        value = [name.strip() for name in value.split(",") if name.strip()]
    if isinstance(value, list | tuple | set):
        return sorted({str(name) for name in value})
    return value


def _numbers(value: Any) -> tuple[float, ...] | None:
    if value is None:
        return None
    if isinstance(value, str):
        value = re.split(r"[,;\s]+", value.strip("[]() ,"))
    if not (numbers := tuple(map(_number, value if hasattr(value, "__len__") else [value]))):
        raise ValueError("the list is empty")
    return numbers


def _series(value: Any) -> Any:
    if (numbers := _numbers(value)) is None:
        return None
    distinct = tuple(dict.fromkeys(numbers))
    return distinct[0] if len(distinct) == 1 else distinct


def _switch(value: Any) -> Any:
    word = str(value).strip().lower()
    return {"true": "yes", "on": "yes", "false": "no", "off": "no", "none": "auto"}.get(word, word)


def between(low: float, high: float, *, required: bool = False) -> AfterValidator:
    """The limits of each number of a `Series` or of `Numbers`."""

    def check(value: Any) -> Any:
        numbers = value if isinstance(value, tuple) else [] if value is None else [value]
        if (required and not numbers) or not all(low <= number <= high for number in numbers):
            raise ValueError(f"it should lie between {low:g} and {high:g}")
        return value

    return AfterValidator(check)


Series = Annotated[float | tuple[float, ...] | None, BeforeValidator(_series)]
"""One number, or several to compare: a list, or text with commas between them."""
Numbers = Annotated[tuple[float, ...] | None, BeforeValidator(_numbers)]
"""Numbers in order: a list, or text with commas between them."""
Fraction = Annotated[float, BeforeValidator(_fraction)]
"""0.05, or "5%"."""
Range = Annotated[tuple[float | None, float | None] | None, BeforeValidator(_range)]
"""Two positive numbers, the smaller first; None is an open end."""
Switch = Annotated[Literal["auto", "yes", "no"], BeforeValidator(_switch)]
"""True and False stand for yes and no."""
Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
"""A list, or text with commas between the names."""
