#!/usr/bin/env python3
"""Compiles the library's default kernels with AMD's and Intel's compilers, and fails on an error or a spill."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path


@dataclass(frozen=True)
class Program:
    """A line of list_programs's output. Problems that share a build are one program."""

    target: str
    source: str
    type: str
    problem: str = field(compare=False)
    options: str

    @property
    def is_amd(self) -> bool:
        return self.target.startswith("gfx")

    def __str__(self) -> str:
        return f"{self.target} {Path(self.source).stem}, {self.problem}"


def run(command: list[str], libraries: str = "") -> subprocess.CompletedProcess[str]:
    environment = os.environ | ({"LD_LIBRARY_PATH": libraries} if libraries else {})
    return subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment, check=False)


def spilled_bytes(sizes: list[str]) -> str:
    most = max(map(int, sizes), default=0)
    return f"spills {most} bytes" if most else ""


def amd_fault(program: Program, tools: Path) -> str:
    """Scalar registers that spill into vector registers reserve scratch but never access it, and pass."""
    result = run(["clang-19", "-x", "cl", "-target", "amdgcn-amd-amdhsa", f"-mcpu={program.target}", "-O3", "-S",
                  f"--rocm-device-lib-path={tools}/rocm/lib/amdgcn/bitcode", "-D__OPENCL_VERSION__=200",
                  *program.options.split(), program.source, "-o", "-"])
    sizes = re.findall(r"\.private_segment_fixed_size: *(\d+)", result.stdout)
    if result.returncode or not sizes:
        return f"error: {result.stderr}"
    return spilled_bytes(sizes) if re.search(r"\b(scratch|buffer)_(load|store)_", result.stdout) else ""


def intel_fault(program: Program, tools: Path) -> str:
    """The binary describes its kernels in YAML, with any memory that a thread needs beside its registers."""
    with tempfile.TemporaryDirectory() as folder:
        result = run([f"{tools}/intel/usr/bin/ocloc", "compile", "-device", program.target, "-file", program.source,
                      "-options", program.options, "-internal_options", "-allow-zebin", "--format", "zebin",
                      "-out_dir", folder, "-output", "binary", "-output_no_suffix"],
                     libraries=f"{tools}/intel/usr/lib/x86_64-linux-gnu")
        binary = "".join(path.read_text(errors="replace") for path in Path(folder).glob("binary*"))
    if result.returncode or "execution_env:" not in binary:
        return f"error: {result.stdout}{result.stderr}"
    return spilled_bytes(re.findall(r"usage: *(?:spill_fill|private|single)_space\s+size: *(\d+)", binary))


def fault(program: Program, tools: Path) -> str:
    return (amd_fault if program.is_amd else intel_fault)(program, tools)


def sample(programs: list[Program]) -> list[Program]:
    """Each family in each type for each vendor, on each target, and the first, a large GEMM, on all targets."""
    groups: dict[tuple[bool, str], dict[str, dict[str, list[Program]]]] = defaultdict(dict)
    chosen: dict[object, Program] = {}
    for p in programs:
        groups[p.is_amd, p.source].setdefault(p.type, {}).setdefault(p.target, []).append(p)
        chosen.setdefault(p.target, p)
    for (is_amd, source), types in groups.items():
        turn = zlib.crc32(Path(source).name.encode())  # so that a new family leaves the others' samples alone
        uses: dict[str, int] = defaultdict(int)
        for name, targets in sorted(types.items(), key=lambda item: len(item[1])):
            target = min(targets, key=lambda t: uses[t])
            chosen[is_amd, source, name] = targets[target][(turn + sum(uses.values())) % len(targets[target])]
            uses[target] += 1
    return list(dict.fromkeys(chosen.values()))


def controls(programs: list[Program]) -> list[tuple[Program, str]]:
    """Programs that each compiler must refuse, or spill in, to show that the check can fail."""
    source = str(Path(__file__).with_name("spills.cl"))
    firsts = {p.is_amd: p for p in reversed(programs)}.values()
    return [(replace(p, source=source, problem=f"must give: {expected}", options=options), expected)
            for p in firsts for options, expected in (("-DSUMS=576", "spills"), ("-DSUMS=none", "error"))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--all", action="store_true", help="every default on every target, not a sample")
    parser.add_argument("pattern", nargs="*", help="only programs that match all of these, such as 'dg2 gemm'")
    arguments = parser.parse_args()
    tools = arguments.build.resolve() / "vendors"
    listing = subprocess.check_output([arguments.build / "test/vendors/list_programs", tools], text=True)
    programs = list(dict.fromkeys(Program(*line.split("\t")) for line in listing.splitlines()))
    programs = [p for p in programs if all(re.search(pattern, str(p)) for pattern in arguments.pattern)]
    if not programs:
        parser.error("no program matches")
    cases = controls(programs) + [(p, "") for p in (programs if arguments.all else sample(programs))]
    failed = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for (program, expected), found in zip(cases, pool.map(lambda case: fault(case[0], tools), cases)):
            if not found.startswith(expected) if expected else found:
                failed += 1
                print(f"FAILED {program}: {found or 'no fault'}\n    {program.options}", flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed, 0 skipped")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
