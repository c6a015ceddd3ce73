"""Checks that pubsift installs with no compiler: python .ci/check_platforms.py [--download]

uv resolves the dependencies to wheels for each platform and Python, from their metadata. pip can't,
as it reads markers such as `platform_system == "Linux"` as this machine's. With --download, pip
then fetches those wheels (about 2 GB), but for PyTorch's and CUDA's, which are many times that.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
LINUXES = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, 29))]
PLATFORMS = {  # uv's name, and pip's
    "x86_64-manylinux_2_28": [f"{linux}_x86_64" for linux in LINUXES],
    "aarch64-manylinux_2_28": [f"{linux}_aarch64" for linux in LINUXES],
    "aarch64-apple-darwin": ["macosx_14_0_arm64"],
    "x86_64-pc-windows-msvc": ["win_amd64"],
}
HUGE = ("torch", "triton", "nvidia-", "cuda-")


def run(*arguments: str) -> str:
    command = [sys.executable, "-m", *arguments, "--only-binary=:all:", "--quiet"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def resolve(platform: str, python: str) -> list[str]:
    target = [f"--python-platform={platform}", f"--python-version={python}"]
    options = ["--extra=cluster", "--extra=transformers", "--no-header", "--no-annotate"]
    command = ["uv", "pip", "compile", str(PROJECT), f"--python={sys.executable}"]
    return run(*command, *target, *options).split()


def download(pins: list[str], platform: str, python: str) -> None:
    target = [f"--python-version={python}", *(f"--platform={tag}" for tag in PLATFORMS[platform])]
    with tempfile.TemporaryDirectory() as folder:
        run("pip", "download", "--no-deps", f"--dest={folder}", *target, *pins)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--download", action="store_true")
    parser.add_argument("--skip", nargs="+", default=[], help="more packages not to download")
    options, failures = parser.parse_args(), 0
    for platform, python in itertools.product(PLATFORMS, PYTHONS):
        try:
            pins = resolve(platform, python)
            if options.download:
                wanted = [pin for pin in pins if not pin.startswith((*HUGE, *options.skip))]
                download(wanted, platform, python)
            print(f"{platform}, Python {python}: wheels for all {len(pins)} packages", flush=True)
        except subprocess.CalledProcessError as error:
            failures += 1
            print(f"{platform}, Python {python}: FAILED\n{error.stderr}", flush=True)
    sys.exit(bool(failures))
