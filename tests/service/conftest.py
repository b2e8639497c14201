import pytest

from tests.helpers import serving


@pytest.fixture(scope="package")
def address():
    with serving() as (found, _):
        yield found
