"""A project whose tests each need something else."""

from tests.support import tidied

SHAPES = """\
def area(width, height):
    return width * height


def perimeter(width, height):
    return 2 * (width + height)
"""
FILES = tidied(
    {
        "README.md": "Shapes.\n",
        "shapes.py": SHAPES,
        "words.py": "def shout(text):\n    return text.upper()\n",
        "tests/test_shapes.py": """
            from shapes import area, perimeter

            def test_area():
                assert area(2, 3) == 6

            def test_perimeter():
                assert perimeter(2, 3) == 10
            """,
        "tests/test_words.py": """
            from words import shout

            def test_shout():
                assert shout("a") == "A"
            """,
    }
)
HARMLESS = {
    "shapes.py": SHAPES.replace("return width * height", "product = width * height\n    return product")
}
BROKEN = {"shapes.py": SHAPES.replace("width * height", "width + height")}
UNTESTED = {
    "shapes.py": SHAPES.replace(
        "    return width *", "    if width > 9:\n        return 0\n    return width *"
    )
}
