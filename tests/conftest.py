from pathlib import Path

import pytest
from hypothesis import settings

import polyoffset_mmocr  # noqa: F401

settings.register_profile('seeded', derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile('seeded')

SHARED_DATA = Path(__file__).resolve().parents[2] / 'shared' / 'data'


@pytest.fixture(scope='session')
def shared_data():
    """The real data sets, which are not part of the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip('the real data sets are not in ../shared/data')
    return SHARED_DATA
