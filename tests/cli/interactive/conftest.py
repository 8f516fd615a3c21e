import pytest

from solver.session import saves


@pytest.fixture
def own_folders(tmp_path, monkeypatch):
    """An empty current folder, with the kept games in `games` inside it. Searches are short."""
    monkeypatch.setattr("solver.analysis.fair_review.REVIEW_NODES", 20_000)
    monkeypatch.setattr("solver.session.autoplay.FINISH_NODES", 50_000)
    monkeypatch.setattr(saves, "folder", lambda: tmp_path / "games")
    monkeypatch.chdir(tmp_path)
