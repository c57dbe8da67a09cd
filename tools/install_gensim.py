"""Install gensim, a peer that has no wheel for Python 3.14 or later.

Its source archive ships Cython output that no longer compiles. Without those files, its build
generates them again. The archive lacks the source of one module, a fuzzy string search that topic
models do not use, so that module is left empty.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def run_pip(command: str, *arguments: str | Path) -> None:
    options = ["--quiet", "--no-deps", "--constraint", "constraints.txt"]
    subprocess.run([sys.executable, "-m", "pip", command, *options, *arguments], check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        run_pip("download", "--dest", directory, "gensim")
        (archive,) = directory.iterdir()
        if archive.suffix == ".whl":
            run_pip("install", archive)
            return
        shutil.unpack_archive(archive, directory / "source")
        (source,) = (directory / "source").iterdir()
        (source / "gensim/similarities/fastss.pyx").write_text("FastSS = editdist = None\n")
        for module in source.rglob("*.pyx"):
            for suffix in (".c", ".cpp"):
                module.with_suffix(suffix).unlink(missing_ok=True)
        run_pip("install", source)


if __name__ == "__main__":
    main()
