"""How much a run has to do."""

from typing import Literal, NamedTuple

from sparktopics.config.settings import Settings
from sparktopics.config.sources import flatten, validate
from sparktopics.errors import SettingsError
from sparktopics.library.reading import Library
from sparktopics.text.rules import Language

#: From the least work to the most: place the changed documents; fit the stages again to the same topics; train from the
#: present model; train from nothing.
Work = Literal["update", "restage", "refit", "build"]
_ORDER: tuple[Work, ...] = ("update", "restage", "refit", "build")

#: What a change implies, by the setting or its section. The others show in the documents' hashes, or in no table.
_IMPLIED: dict[str, Work] = {
    **dict.fromkeys(["clusters", "levels", "strays", "clustering", "hierarchy", "title_column", "report"], "restage"),
    **dict.fromkeys(["topics", "min_df", "max_df", "vocabulary", "stop_words"], "refit"),
    **dict.fromkeys(["model", "seed", "training", "language", "tokens_column", "label_column"], "build"),
}


class Plan(NamedTuple):
    work: Work
    reasons: list[str]
    changed: frozenset[str] = frozenset()  # settings and sections

    def at_least(self, work: Work, reasons: list[str]) -> "Plan":
        if not reasons:
            return self
        return self._replace(work=max(self.work, work, key=_ORDER.index), reasons=self.reasons + reasons)

    @property
    def trains(self) -> bool:
        return self.work in ("refit", "build")

    @property
    def changes_model(self) -> bool:
        """Whether a setting has changed that shapes the topics."""
        return any(_IMPLIED.get(name) in ("refit", "build") for name in self.changed)


def plan_for_settings(parent: Library, settings: Settings, refit: str) -> Plan:
    former, present = (
        flatten(each.model_dump(mode="json")) for each in (validate(flatten(parent.manifest["settings"])), settings)
    )
    changed = [name for name in present if present[name] != former[name]]
    plan = Plan("update", [], frozenset(name.partition(".")[0] for name in changed))
    for name in changed:
        reason = f"{name} has changed" + f" from {former[name]} to {present[name]}" * (name != "stop_words")
        plan = plan.at_least(_IMPLIED.get(name.partition(".")[0], "update"), [reason])
    plan = plan.at_least("build", _changed_text_rules(parent, must_keep=refit == "never"))
    if plan.trains and refit == "never":
        raise SettingsError(f"--refit is never, but the model must be trained again: {'; '.join(plan.reasons)}.")
    return plan.at_least("refit", ["--refit is always"] if refit == "always" else [])


def _changed_text_rules(parent: Library, must_keep: bool) -> list[str]:
    """A model that must be kept can go on under newer rules of ours, but not with another stemmer."""
    if not (analyser := parent.model.analyser):
        return []
    terms = [*parent.model.vocabulary.terms, *parent.model.vocabulary.too_common]
    found = [
        f"the text tool {name} has changed from {then} to {now}"
        for name, (then, now) in analyser.changed_tools(terms).items()
        if not (must_keep and (name == "rules" or then is None))
    ]
    if found or must_keep:
        return found
    stale = {language for language in analyser.languages if language != Language.installed(language.code)}
    return [
        f"the stop words or the pack of {language.code} have changed"
        for language in analyser.languages_behind(terms if stale else ())
        if language in stale
    ]
