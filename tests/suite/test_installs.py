"""However the project is installed, the tests run the changed copy."""

import shutil

import pytest

from tests.support import codes, make_environment, site_packages
from verifier import Verdict

FILES = {
    "pyproject.toml": '[project]\nname = "tally"\n',
    "src/tally/__init__.py": "def double(n):\n    return n * 2\n",
}
BROKEN = {"src/tally/__init__.py": "def double(n):\n    return n * 3\n"}
IN_PROCESS = "import tally\n\ndef test_double():\n    assert tally.double(4) == 8\n"
FINDER = """
import importlib.util, sys
MAPPING = {{"tally": "{0}/src/tally"}}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)
"""


def by_path_file(site, root):
    (site / "tally.pth").write_text(f"{root}/src\n")


def by_import_hook(site, root):
    (site / "__editable___tally_finder.py").write_text(FINDER.format(root))
    (site / "tally.pth").write_text("import __editable___tally_finder\n")


def as_a_copy(site, root):
    shutil.copytree(root / "src/tally", site / "tally")


def by_links(site, root):
    links = root.with_name("links") / "tally"
    links.mkdir(parents=True)
    (links / "__init__.py").symlink_to(root / "src/tally/__init__.py")
    (site / "tally.pth").write_text(f"{links.parent}\n")


def from_another_checkout(site, root):
    by_path_file(site, shutil.copytree(root, root.with_name("other")))


def in_child(arguments):
    return f"""
        import subprocess, sys

        def test_double():
            script = "import tally; print(tally.double(4))"
            assert subprocess.check_output([sys.executable, {arguments}) == b"8\\n"
        """


@pytest.fixture
def installed(project, tmp_path):
    def install(how, test):
        project.commit({**FILES, "tests/test_tally.py": test})
        project.python = make_environment(tmp_path / "environment")
        how(site_packages(project.python), project.root)
        return project

    return install


@pytest.mark.parametrize("how", [by_path_file, by_import_hook, as_a_copy, from_another_checkout])
def test_a_break_is_seen(installed, how):
    assert codes(installed(how, IN_PROCESS).verify(BROKEN)) == {"test-failed"}


def test_a_child_with_a_bare_environment_runs_the_changed_copy(installed):
    project = installed(by_path_file, in_child('"-c", script], env={}'))
    assert project.verify(BROKEN).verdict is Verdict.UNSAFE


def test_so_does_a_grandchild(installed):
    project = installed(by_path_file, in_child('"between.py"]'))
    command = "[sys.executable, '-c', 'import tally; print(tally.double(4))']"
    project.commit({"between.py": f"import subprocess, sys\nsubprocess.run({command}, env={{}})\n"})
    assert project.verify(BROKEN).verdict is Verdict.UNSAFE


def test_a_package_that_becomes_a_module_still_hides_its_installed_copy(installed):
    ((path, broken),) = BROKEN.items()
    assert "test-failed" in codes(
        installed(as_a_copy, IN_PROCESS).verify({path: None, "src/tally.py": broken})
    )


def test_a_new_module_is_found_where_the_install_is_a_folder_of_links(installed):
    edits = {
        "src/tally/__init__.py": "from tally._twice import double\n",
        "src/tally/_twice.py": FILES["src/tally/__init__.py"],
    }
    assert "test-failed" not in codes(installed(by_links, IN_PROCESS).verify(edits))


def test_an_isolated_child_puts_safe_out_of_reach(installed):
    project = installed(by_path_file, in_child('"-I", "-c", script]'))
    assert "loaded-elsewhere" in codes(project.verify(BROKEN))


def test_loading_by_absolute_path_puts_safe_out_of_reach(project):
    test = f"""
        import runpy

        def test_double():
            assert runpy.run_path("{project.root}/src/tally/__init__.py")["double"](4) == 8
        """
    project.commit({**FILES, "tests/test_tally.py": test})
    assert "loaded-elsewhere" in codes(project.verify(BROKEN))
