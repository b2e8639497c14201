"""Copies the configs and samples into the built package, for `elcrf init`. See also setup.cfg."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithStarter(build_py):
    def run(self) -> None:
        super().run()
        starter = Path(self.build_lib, "elcrf_allennlp", "starter")
        shutil.rmtree(starter, ignore_errors=True)
        for folder in ("training_config", "fixtures"):
            shutil.copytree(
                folder, starter / folder, ignore=shutil.ignore_patterns("*.py", "released")
            )


setup(cmdclass={"build_py": BuildWithStarter})
