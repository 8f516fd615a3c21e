"""The lowest versions that pyproject.toml declares are ones that work. This needs uv."""

import pytest

import check_lowest_versions


@pytest.mark.slow
def test_an_install_at_the_lowest_declared_versions_passes_its_tests():
    assert check_lowest_versions.main([]) == 0
