import pytest

from verifier.names.graph import imported_files, importers

FILES = {
    "src/shop/__init__.py": "from .prices import net as price\nfrom .stock import count",
    "src/shop/prices.py": "def net(): ...",
    "src/shop/stock.py": "def count(): ...",
    "src/shop/api.py": "from . import *",
    "by_name.py": "from shop import price",
    "by_attribute.py": "import shop\nshop.price()",
    "by_star.py": "from shop.api import price",
    "lazily.py": "def f():\n    from shop import (\n        prices,\n    )",
    "other_name.py": "from shop import count",
    "only_a_word.py": "# import prices\nimport json",
}
USERS = {
    "src/shop/__init__.py",
    "src/shop/api.py",
    "by_name.py",
    "by_attribute.py",
    "by_star.py",
    "lazily.py",
}


@pytest.mark.parametrize("edits", [{}, {"src/shop/prices.py": None}], ids=["present", "deleted"])
def test_importers_follow_reexports(compare, edits):
    assert importers(compare(FILES, edits), ["src/shop/prices.py"]) == USERS


def test_imported_files_include_the_packages_on_the_way(compare):
    context = compare(FILES, {})
    assert imported_files(context, "lazily.py") == {"src/shop/__init__.py", "src/shop/prices.py"}
    assert imported_files(context, "only_a_word.py") == set()
