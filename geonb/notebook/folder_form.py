"""A folder's roles and its surveys' settings, as fields of the approval form."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from geonb.agents.folder import roles
from geonb.agents.methods import TITLES
from geonb.files.documents import Json
from geonb.notebook.fields import Entry, Field
from geonb.workflow.pending import Pending

REPLACED = ("roles", "survey_settings", "run_surveys")  # settings that get no field of their own
_MOST_APART = 3  # files of one survey that get a field each; more share a list
_ROLE, _SURVEY, _LEAVE, _SETTINGS = "role of ", "survey of ", "leave out of ", "settings of "


class FolderForm:
    def __init__(self, pending: Pending) -> None:
        standing = pending.requested | pending.carried
        self._roles: list[Json] = standing.get("roles") or []
        self._settings: list[Json] = standing.get("survey_settings") or []
        self._entries = roles.entries_in(pending.proposal.products["roles"])
        sizes = Counter(entry.survey for entry in self._entries if entry.method and entry.survey)
        self.fields = {_SETTINGS + name: self._settings_field(name) for name in sizes}
        lists: dict[str, list[str]] = {}
        for entry in self._entries:
            # The files of a time-lapse keep their fields, so that it can be taken apart again.
            if entry.method and entry.role != "ert" and sizes[entry.survey] > _MOST_APART:
                lists.setdefault(entry.survey, []).append(entry.file)
            else:
                self.fields |= _file_fields(entry)
        for name, files in lists.items():
            told = "The files that are ticked get the role ignore."
            self.fields[_LEAVE + name] = Field(f"Leave out of {name}", told, [], files)

    def among(self, usual: Mapping[str, Field]) -> dict[str, Field]:
        """Its fields, after those of the `usual` that concern this folder, named by method."""
        from geonb.agents.folder.settings import SHARED

        titles = {str(e.method): TITLES[e.method] for e in self._entries if e.method and e.survey}
        kept = {}
        for name, field in usual.items():
            method = SHARED[name][0] if name in SHARED else ""
            if method in titles:
                kept[name] = replace(field, label=f"{field.label}, {titles[method]}")
            elif method not in TITLES:
                kept[name] = field
        return kept | self.fields

    def changes(self, entries: Mapping[str, Entry]) -> Json:
        """The settings `roles` and `survey_settings`, where their fields have been changed."""
        changed = {
            name: entry
            for name, entry in entries.items()
            if name in self.fields and list(entry) != list(self.fields[name].value)
        }
        both = {"roles": self._new_roles(changed), "survey_settings": self._new_settings(changed)}
        return {name: rows for name, rows in both.items() if rows is not None}

    def _new_roles(self, changed: Mapping[str, Entry]) -> list[Json] | None:
        left_out = {f for name, files in changed.items() if name.startswith(_LEAVE) for f in files}
        rows = {}
        for entry in self._entries:
            role = "ignore" if entry.file in left_out else changed.get(_ROLE + entry.file)
            survey = changed.get(_SURVEY + entry.file)
            if role is not None or survey is not None:
                # A survey that is left as it was must not outlive a change of role.
                kept = entry.survey if role is None else ""
                rows[entry.file] = {
                    "file": entry.file,
                    "role": role or _in_force(entry),
                    "survey": kept if survey is None else survey,
                }
        return list(({row["file"]: row for row in self._roles} | rows).values()) if rows else None

    def _new_settings(self, changed: Mapping[str, Entry]) -> list[Json] | None:
        from geonb.agents.folder.settings import read_survey_settings, typed_settings

        typed = {
            n.removeprefix(_SETTINGS): t for n, t in changed.items() if n.startswith(_SETTINGS)
        }
        rows = [row for row in self._settings if row["survey"] not in typed]
        for name, text in typed.items():
            rows += read_survey_settings(typed_settings(str(text), name)) or ()
        return rows if typed else None

    def _settings_field(self, name: str) -> Field:
        own = [
            f"{row['setting']}={row['value']}" for row in self._settings if row["survey"] == name
        ]
        told = "Any settings of this survey's workflow, with semicolons between them."
        return Field(f"Settings of {name}", told, "; ".join(own), hint="name=value; name=value")


def _in_force(entry: roles.Entry) -> str:
    return "unknown" if entry.told_by == "model" else entry.role


def _file_fields(entry: roles.Entry) -> dict[str, Field]:
    guess = f" (a model suggests {entry.role})" * (entry.told_by == "model")
    told = f"{entry.file}: {entry.evidence}."
    fields = {_ROLE + entry.file: Field(entry.file + guess, told, _in_force(entry), [*roles.ROLES])}
    if _in_force(entry) not in (*roles.DOCUMENTS, "tem_dc", "model_run", "ignore"):
        told = "ERT files that share a name are a time-lapse. A table serves the surveys it names."
        label = f"Survey of {entry.file.rpartition('/')[2]}"
        fields[_SURVEY + entry.file] = Field(label, told, entry.survey, hint="that beside it")
    return fields
