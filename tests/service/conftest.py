import pytest
from support import serving

import gramvec

PRODUCTS = [
    {"sku": "a1", "title": "SanDisk 16 GB sd card", "brand": "sandisk", "year": 2020},
    {"sku": "a2", "title": "SanDisk 32gb sd card", "brand": "sandisk", "year": 2021},
    {"sku": "b=1", "title": "<b>bold</b> memory card", "brand": "x=y", "year": 2021},
    {"sku": 17, "title": "red running shoes", "brand": "acme", "year": 2020},
]


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The starter with a few items."""
    path = tmp_path_factory.mktemp("shop") / "shop.gramvec"
    return gramvec.index(PRODUCTS, path, field="title", id_field="sku", keep=["brand", "year"])


@pytest.fixture(scope="session")
def shop_server(shop):
    with serving("-m", shop.path, "--max-buffer", 3_000_000) as running:
        yield running
