"""Builds Google Research Football's engine from its source distribution, into a wheel for this Python.

gfootball's own build needs a Boost.Python that Linux distributions ship only for their own Python, and its
Python half needs a gym that is long retired. The wheel holds what Sparring uses: engine and scenarios.
"""

import argparse
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

VERSION = "2.10.2"
SOURCE_SHA256 = "1b0fdcfa78b7fadc3730585ee7f0f412ba825c27e422b2b85ea0cf7ba57800b6"
BOOST = "1.91.0"
PYTHON = f"{sys.version_info.major}{sys.version_info.minor}"
BOOST_PYTHON = f"libboost_python{PYTHON}.so.{BOOST}"
LIBRARIES = ("sdl2", "SDL2_image", "SDL2_ttf", "SDL2_gfx", "gl", "egl")
DEBIAN_PACKAGES = (
    "g++ pkg-config libgl1-mesa-dev libegl1-mesa-dev libsdl2-dev libsdl2-image-dev libsdl2-ttf-dev "
    "libsdl2-gfx-dev"
)

# The engine is compiled as one unit, which is several times quicker than file by file, and lets the compiler
# inline across files. These two go last, since their `using namespace` and their macros would reach the rest.
LEAKY_FILES = ("properties.cpp", "perlin.cpp")
# humanoid.cpp has constants of the same names.
CLASHING_FILE = "humanoidbase.cpp"
CLASHING_NAMES = ("bodyRotationSmoothingFactor", "bodyRotationSmoothingMaxAngle", "initialReQueueDelayFrames")
# Boost.Filesystem's binary needs a newer C++ library than many systems have, and the standard one will do.
FILESYSTEM = "#include <filesystem>\nnamespace boost { namespace filesystem = std::filesystem; }\n"

SETUP = f"""
from setuptools import Distribution, setup

class Binary(Distribution):
    def has_ext_modules(self):
        return True

setup(name="gfootball", version="{VERSION}+engine", license="Apache-2.0", distclass=Binary,
      packages=["gfootball", "gfootball.scenarios", "gfootball_engine"], include_package_data=True)
"""


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, check=False).returncode:
        raise SystemExit(f"{Path(command[0]).name} failed with status {status}; its own message is above")


def check_tools() -> None:
    if sys.platform != "linux":
        raise SystemExit("This builds the engine on Linux only")
    if not shutil.which("micromamba"):
        raise SystemExit("micromamba is needed, to fetch Boost.Python for this Python from conda-forge")
    compiler = shutil.which("g++") and shutil.which("pkg-config")
    if not compiler or subprocess.run(["pkg-config", "--exists", *LIBRARIES], check=False).returncode:
        raise SystemExit(
            f"The engine needs g++, SDL2 and OpenGL. On Debian: apt-get install {DEBIAN_PACKAGES}"
        )


def fetch_source(work: Path) -> Path:
    archive = work / f"gfootball-{VERSION}.tar.gz"
    download = ("download", "--quiet", "--no-deps", "--no-binary", "gfootball", "--dest", work)
    # pip runs the archive's setup.py as it downloads, so it is pip that must check the hash first.
    (pinned := work / "source.txt").write_text(f"gfootball=={VERSION} --hash=sha256:{SOURCE_SHA256}\n")
    run(sys.executable, "-m", "pip", *download, "--requirement", pinned)
    with tarfile.open(archive) as opened:
        opened.extractall(work, filter="data")
    return work / f"gfootball-{VERSION}"


def fetch_boost(prefix: Path, package: Path) -> None:
    """Put Boost's headers under `prefix`, and Boost.Python's library in the package."""
    wanted = (f"libboost-python={BOOST}=py{PYTHON}*", f"libboost-headers={BOOST}", "patchelf", "libstdcxx")
    create = ("create", "--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge")
    run("micromamba", *create, "--prefix", prefix, *wanted)
    library = shutil.copy(prefix / "lib" / BOOST_PYTHON, package)
    for unused in ("graph", "container"):  # It names them, but calls nothing of theirs.
        run(prefix / "bin/patchelf", "--remove-needed", f"libboost_{unused}.so.{BOOST}", library)


def one_unit(engine: Path) -> str:
    """C++ that includes every source file of the engine but its Python bindings."""
    lines = []
    for path in sorted(engine.glob("src/**/*.cpp"), key=lambda path: (path.name in LEAKY_FILES, path)):
        renamed = CLASHING_NAMES if path.name == CLASHING_FILE else ()
        lines += [f"#define {name} base_{name}" for name in renamed]
        lines += [f'#include "{path}"', *(f"#undef {name}" for name in renamed)]
    return "\n".join(lines) + "\n"


def compile_engine(engine: Path, work: Path, boost: Path, package: Path) -> None:
    (work / "include/boost").mkdir(parents=True)
    (work / "include/boost/filesystem.hpp").write_text(FILESYSTEM)
    (work / "engine.cpp").write_text(one_unit(engine))
    folders = (work / "include", engine / "src", engine / "src/cmake", boost / "include")
    system = subprocess.check_output(["pkg-config", "--cflags", "--libs", *LIBRARIES], text=True).split()
    run(
        *("g++", "-std=c++17", "-O3", "-w", "-fPIC", "-fvisibility=hidden", "-shared"),
        *("-DBOOST_BIND_GLOBAL_PLACEHOLDERS", "-DBOOST_ALLOW_DEPRECATED_HEADERS"),  # These only quieten it.
        *(f"-I{folder}" for folder in (*folders, sysconfig.get_path("include"))),
        *(work / "engine.cpp", engine / "ai.cpp", package / BOOST_PYTHON),
        *system,
        *("-Wl,-rpath,$ORIGIN", "-o", package / "_gameplayfootball.so"),
    )


def build(out: Path) -> None:
    work = out / "work"
    shutil.rmtree(work, ignore_errors=True)
    package = work / "wheel/gfootball_engine"
    package.mkdir(parents=True)
    source = fetch_source(work)
    engine = source / "third_party/gfootball_engine"
    fetch_boost(work / "boost", package)
    print("Compiling the engine, which takes a few minutes", flush=True)
    compile_engine(engine, work, work / "boost", package)

    root = package.parent
    shutil.copy(engine / "__init__.py", package)
    shutil.copytree(engine / "data", package / "data")
    shutil.copytree(source / "third_party/fonts", package / "fonts")
    shutil.copytree(source / "gfootball/scenarios", root / "gfootball/scenarios")
    shutil.copy(source / "LICENSE", root)
    (root / "gfootball/__init__.py").touch()
    (root / "MANIFEST.in").write_text("graft gfootball_engine\n")
    (root / "setup.py").write_text(SETUP)
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", out, root)
    shutil.rmtree(work)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the wheel's folder; nothing is built if it has one already")
    folder = parser.parse_args().out.resolve()
    if not any(folder.glob(f"gfootball-{VERSION}+engine-cp{PYTHON}-*.whl")):
        check_tools()
        build(folder)
