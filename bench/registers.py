"""What each CUDA kernel needs on sm_90, from the compiler's report. It needs no GPU."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import report
from settings import Settings

ROOT = Path(__file__).resolve().parents[1]
# Those of kernels/CMakeLists.txt that change the code.
FLAGS = (
    "-std=c++20",
    "-O3",
    "-DNDEBUG",
    "--fmad=false",
    "-I.",
    "-Iinclude",
    "-arch=compute_75",
    "-code=sm_90",
)
COLUMNS = {
    "Registers": r"Used (\d+) registers",
    "Spill stores": r"(\d+) bytes spill stores",
    "Spill loads": r"(\d+) bytes spill loads",
    "Stack": r"(\d+) bytes stack frame",
    "Static shared": r"(\d+) bytes smem",
}


def enumerator(cast: re.Match[str]) -> str:
    """A mangled name has only an enumerator's number."""
    sources = "".join(path.read_text() for path in sorted((ROOT / "kernels").rglob("*.h")))
    body = re.search(rf"enum class {cast[1]}\b[^{{]*{{([^}}]*)", re.sub("//.*", "", sources))
    return re.findall(r"\w+", body[1])[int(cast[2])] if body else cast[0]


def short_name(mangled: str) -> str:
    name = subprocess.check_output(["c++filt", "--no-params", mangled], text=True).strip()
    if name.startswith("cub::"):
        return "cub::" + name.partition("<")[0].rpartition("::")[2]
    name = re.sub(r"(\w+|\(anonymous namespace\))::", "", name)
    return re.sub(r"\((\w+)\)(\d+)", enumerator, name)


def kernels(log: str) -> Iterator[tuple[str, list[int]]]:
    for entry in log.split("Compiling entry function '")[1:]:
        found = (re.search(pattern, entry) for pattern in COLUMNS.values())
        yield short_name(entry.partition("'")[0]), [int(m[1]) if m else 0 for m in found]


def run(settings: Settings) -> None:
    if not shutil.which("nvcc"):
        report.paragraph("Not run: it needs `nvcc`.")
        return
    source = "kernels/cuda/cuda_backend.cu"
    command = ["nvcc", *FLAGS, "-Xptxas", "-v", "-cubin", "-o", os.devnull, source]
    compiler = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if compiler.returncode != 0:
        raise RuntimeError(compiler.stderr)
    version = (
        subprocess.check_output(["nvcc", "--version"], text=True).rpartition(", V")[2].split()[0]
    )
    report.paragraph(
        f"""From nvcc {version}. Spills and stack are in bytes for a thread, and shared memory in
        bytes for a block. Tiles in shared memory are sized at launch, and are not counted."""
    )
    rows = ([f"`{name}`", *numbers] for name, numbers in sorted(kernels(compiler.stderr)))
    report.table(["Kernel", *COLUMNS], rows)
