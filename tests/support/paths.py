from pathlib import Path

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures"
