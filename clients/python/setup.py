"""Adds the generated modules to the package when it is built."""

import subprocess
import sys
from importlib.metadata import version

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithStubs(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        subprocess.run([sys.executable, "generate.py", self.build_lib], check=True)


setup(
    cmdclass={"build_py": BuildWithStubs},
    # Generated code refuses a protobuf that is older than the one it was built with.
    install_requires=["grpcio>=1.49", f"protobuf>={version('protobuf')}"],
)
