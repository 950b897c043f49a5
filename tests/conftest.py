import pytest
from hypothesis import settings

from pca_core.readers import chunks

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark each test that depends on the `browser` or `cluster` fixture, before `-m` deselects by marker."""
    for item in items:
        for fixture_name in {"browser", "cluster"}.intersection(item.fixturenames):
            item.add_marker(fixture_name)


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def small_chunks(monkeypatch):
    """Reduce the chunk sizes, so that a small file is streamed in many chunks."""
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 20_000)
    monkeypatch.setattr(chunks, "HEAD_BYTES", 3000)
    monkeypatch.setattr(chunks, "BATCH_CELLS", 7000)
