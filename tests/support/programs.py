"""Checks for the external programs that some tests need."""

import os

import pytest


def require_program(executable, install_hint):
    """Skip the test with `install_hint` if `executable` is None. Under CI=true, fail instead."""
    if not executable:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(install_hint)
