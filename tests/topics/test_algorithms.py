import subprocess
import sys
from typing import get_args

from sparktopics.config.settings import Settings
from sparktopics.topics.algorithms import TOPIC_MODELS


def test_the_settings_allow_exactly_the_models_that_exist():
    assert set(get_args(Settings.model_fields["model"].annotation)) == set(TOPIC_MODELS)


def test_importing_the_models_leaves_the_slow_parts_of_scipy_out():
    code = "import sys, sparktopics.topics.model; print({'scipy.sparse', 'scipy.special'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
