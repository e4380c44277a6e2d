"""What the wheel installs."""

import ctypes
import importlib.metadata
import inspect
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import tuneblas
from tuneblas import _header, _library

ROOT = Path(__file__).resolve().parents[2]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_package_is_installed_outside_the_checkout():
    assert ROOT not in Path(tuneblas.__file__).parents
    assert tuneblas.__version__ == importlib.metadata.version("tuneblas")


def test_the_commands_are_installed():
    scripts = sysconfig.get_path("scripts")
    assert tuneblas.__version__ in output_of(shutil.which("tuneblas", path=scripts), "version")
    assert "Usage" in output_of(shutil.which("tuner_xgemm", path=scripts), "--help")
    assert "(the default)" in output_of(sys.executable, "-m", "tuneblas", "devices")
    assert subprocess.run([sys.executable, "-m", "tuneblas", "nonsense"], capture_output=True).returncode == 2


@pytest.mark.skipif(not shutil.which("readelf"), reason="there is no readelf")
def test_only_the_opencl_loader_and_the_c_library_are_needed():
    for file in _library.FOLDER.iterdir():
        needed = set(re.findall(r"NEEDED.*\[(?:lib)?([^.]+)", output_of("readelf", "-d", file)))
        assert {name for name in needed if not name.startswith("ld-")} <= {"OpenCL", "c", "m", "dl", "pthread"}


def test_every_function_is_documented_and_annotated():
    for module in (tuneblas, tuneblas.blas):
        for name in module.__all__:
            member = getattr(module, name)
            assert member.__doc__, name
            if inspect.isfunction(member):
                parameters = inspect.signature(member).parameters.values()
                assert all(parameter.annotation is not parameter.empty for parameter in parameters), name


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_structs_and_constants_agree_with_the_compilers(tmp_path):
    facts = [f"{name} == {value}" for name, value in vars(_header).items() if name.startswith("CLBLAS_")]
    for name, struct in vars(_header).items():
        if name.startswith("clblas_"):
            facts.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
            facts += [
                f"offsetof({name}, {member}) == {getattr(struct, member).offset}" for member, _ in struct._fields_
            ]
    assert len(facts) > 150
    source = tmp_path / "facts.c"
    source.write_text("#include <tuneblas.h>\n" + "".join(f'_Static_assert({fact}, "");\n' for fact in facts))
    done = subprocess.run(["cc", "-fsyntax-only", f"-I{ROOT}/src/include", source], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
