import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
@pytest.mark.parametrize("first", ["accounts.adapter", "accounts.views"])
def test_djangos_checks_may_import_our_modules_in_any_order(first):
    program = f"import django; django.setup(); import {first}"
    ran = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True
    )

    assert ran.returncode == 0, ran.stderr
