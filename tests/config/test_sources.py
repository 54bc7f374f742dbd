from pathlib import Path

import pytest

from sparktopics import SettingsError
from sparktopics.config.settings import Settings
from sparktopics.config.sources import flatten, overlay, parse_assignments, read_config, split_spark_settings, validate

ROOT = Path(__file__).parents[2]


def test_assignments_are_read_as_people_type_them():
    typed = [
        "topics = 20",
        "levels=2,6",
        "max-df=.8",
        "text_column=['a','b']",
        "id_column=2026",
        "training.max_rounds=7",
    ]
    settings = validate(parse_assignments(typed))
    assert settings.topics == 20
    assert settings.levels == (2, 6)
    assert settings.max_df == 0.8
    assert settings.text_column == ("a", "b")
    assert settings.id_column == "2026"
    assert settings.training.max_rounds == 7


@pytest.mark.parametrize(("value", "expected"), [(6, (6,)), ("6", (6,)), ([6], (6,)), ("none", ()), ("auto", "auto")])
def test_levels_may_be_a_number_a_list_or_a_word(value, expected):
    assert validate({"levels": value}).levels == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"topcs": 5}, "no setting 'topcs'. Did you mean topics?"),
        ({"topics": 0}, "topics cannot be 0. .* from 1 to 5000"),
        ({"topics": True}, "topics cannot be True"),
        ({"topics": "2.5"}, "topics cannot be '2.5'"),
        ({"max_df": "nan"}, "max_df cannot be 'nan'"),
        ({"max_df": 50}, "max_df cannot be 50. .* up to 1"),
        ({"language": "german"}, "language cannot be 'german'. .* da, de, el"),
        ({"stop_words": "english"}, "word list english cannot be read"),
        ({"model": "nmf"}, "model cannot be 'nmf'"),
        ({"training.tolerance": -1}, "training.tolerance cannot be -1"),
        ({"levels": "8,4"}, "levels is 8,4, but its counts must rise"),
        ({"levels": 10, "topics": 10}, r"below topics \(10\)"),
    ],
)
def test_an_error_names_the_setting_and_the_value(given, message):
    with pytest.raises(SettingsError, match=message):
        validate(given)


@pytest.mark.parametrize("typed", ["spark.secret.key:hunter22", "spark.secret.key='hunter22", "secret.key=hunter22"])
def test_a_mistyped_assignment_does_not_show_its_value(typed):
    with pytest.raises(SettingsError, match=r"^(?!.*hunter22)"):
        validate(parse_assignments([typed]))


def test_stored_settings_read_back_the_same():
    settings = validate({"levels": "2,4", "tokens_column": "words", "strays.threshold": 2})
    assert validate(flatten(settings.model_dump(mode="json"))) == settings


def test_naming_a_text_column_cancels_a_stored_tokens_column():
    assert overlay({"tokens_column": "words", "seed": 1}, {"text_column": "body"}) == {"seed": 1, "text_column": "body"}


WINDOWS_ENCODINGS = pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])


@WINDOWS_ENCODINGS
def test_a_word_list_beside_its_config_as_a_windows_editor_saves_it(tmp_path, encoding):
    (tmp_path / "a.toml").write_text('stop_words = "words.txt"')
    (tmp_path / "words.txt").write_bytes('Isn\'t\r\n\r\n# a note\r\nеё\u00a0\r\n"C#",The # another'.encode(encoding))
    assert validate(read_config(tmp_path / "a.toml")).stop_words == ("C#", "Isn't", "The", "её")


@WINDOWS_ENCODINGS
def test_config_as_a_windows_editor_saves_it(tmp_path, encoding):
    path = tmp_path / "a.toml"
    path.write_bytes('topics = 7\r\nmaster = "local"\r\n[spark]\r\nui.enabled = false'.encode(encoding))
    ours, spark_settings = split_spark_settings(read_config(path))
    assert ours == {"topics": 7}
    assert spark_settings == {"spark.master": "local", "spark.ui.enabled": "false"}


@pytest.mark.parametrize(
    ("content", "message"), [(b"topics = ", "not valid TOML"), ("a = 'я'".encode("cp1251"), "UTF-8")]
)
def test_an_unreadable_config_is_refused(tmp_path, content, message):
    path = tmp_path / "a.toml"
    path.write_bytes(content)
    with pytest.raises(SettingsError, match=message):
        read_config(path)


def test_the_example_config_gives_the_defaults():
    given, _ = split_spark_settings(read_config(ROOT / "conf/index.toml"))
    assert validate(given) == Settings()
