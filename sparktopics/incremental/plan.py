"""Deciding how much work a run has to do: an update, a restage, a refit or a build."""

from typing import NamedTuple, get_args

from sparktopics.config.settings import Settings
from sparktopics.config.sources import flatten, validate
from sparktopics.errors import SettingsError
from sparktopics.library.manifest import Work
from sparktopics.library.reading import Library
from sparktopics.library.upgrade import is_model_outdated
from sparktopics.stages.model import Model
from sparktopics.stages.registry import STAGES
from sparktopics.text.rules import Language

#: The work that a change of each setting or section needs. The others show in the documents' hashes, or in no table.
_WORK_FOR_SETTING: dict[str, Work] = {
    **{name: "restage" for stage in STAGES for name in stage.settings},
    **dict.fromkeys(["title_column", "report"], "restage"),
    **dict.fromkeys(["topics", "min_df", "max_df", "vocabulary", "stop_words"], "refit"),
    **dict.fromkeys(["model", "seed", "training", "language", "tokens_column", "label_column"], "build"),
}
#: The stages are fitted again once no more than this share of the reference set is left, as ordinary texts would then
#: pass for strays. Higher keeps scores truer, and changes every document's row more often.
_MIN_REFERENCE_LEFT = 0.5


class Plan(NamedTuple):
    """The work that a run will do, and why."""

    work: Work
    reasons: list[str]  # phrases for the log and the manifest
    changed: frozenset[str] = frozenset()  # settings since the last run; a dotted one counts by its section

    def at_least(self, work: Work, reasons: list[str]) -> "Plan":
        """Return the plan with `reasons` added and its work raised to `work`; unchanged if there are none."""
        if not reasons:
            return self
        return self._replace(work=max(self.work, work, key=get_args(Work).index), reasons=self.reasons + reasons)

    @property
    def trains(self) -> bool:
        """Whether the topics will be trained."""
        return self.work in ("refit", "build")

    @property
    def changes_model(self) -> bool:
        """Whether a setting has changed that shapes the topics."""
        return any(_WORK_FOR_SETTING.get(name) in ("refit", "build") for name in self.changed)


def plan_for_settings(parent: Library, settings: Settings, refit: str) -> Plan:
    """Return the work that tonight's `settings`, the installed text tools and the option `refit` call for.

    Raises:
        SettingsError: That includes training, but `refit` is `never`.
    """
    before = flatten(validate(flatten(parent.metadata.settings)).model_dump(mode="json"))
    now = flatten(settings.model_dump(mode="json"))
    changed = [name for name in now if now[name] != before[name]]
    plan = Plan("update", [], frozenset(name.partition(".")[0] for name in changed))
    for name in changed:
        values = "" if name == "stop_words" else f" from {before[name]} to {now[name]}"
        plan = plan.at_least(_WORK_FOR_SETTING.get(name.partition(".")[0], "update"), [f"{name} has changed{values}"])

    plan = plan.at_least("build", _changed_text_rules(parent.model, must_keep=refit == "never"))
    if plan.trains and refit == "never":
        raise SettingsError(f"--refit is never, but the model must be trained again: {'; '.join(plan.reasons)}.")
    return plan.at_least("refit", ["--refit is always"] if refit == "always" else [])


def outdated_model_reasons(parent: Library, published_columns: list[str], wanted_columns: list[str]) -> list[str]:
    """Return why the parent's rows cannot be carried into a new version, if so; then its stages are fitted again."""
    if is_model_outdated(parent.metadata.model_checksums):
        return ["the model is of an older format"]
    if [stage.name for stage in parent.model.stages] != [stage.name for stage in STAGES]:
        return ["this release has other stages"]
    return ["the documents table gets other columns"] if published_columns != wanted_columns else []


def depleted_reference_reasons(model: Model, parent: Library) -> list[str]:
    """Return a reason to fit the stages again if `model` has too little left of the parent's reference set."""
    if model.reference and model.reference.size <= _MIN_REFERENCE_LEFT * parent.metadata.reference_documents:
        return ["half of the documents that strays are judged by have gone"]
    return []


def _changed_text_rules(model: Model, must_keep: bool) -> list[str]:
    """Why the model's terms are no longer what its texts would make.

    A model that the run `must_keep` can go on under newer rules of ours, but not with another stemmer.
    """
    analyser = model.analyser
    if not analyser:
        return []
    terms = [*model.vocabulary.terms, *model.vocabulary.too_common]
    reasons = [
        f"the text tool {tool} has changed from {stored} to {installed}"
        for tool, (stored, installed) in analyser.changed_tools(terms).items()
        if not (must_keep and (tool == "rules" or stored is None))
    ]
    if reasons or must_keep:
        return reasons
    stale = {language for language in analyser.languages if language != Language.installed(language.code)}
    in_use = analyser.languages_used_by(terms) if stale else ()
    return [f"the stop words or the pack of {each.code} have changed" for each in in_use if each in stale]
