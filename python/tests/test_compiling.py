"""`compile`, `load`, their options, the life of code, and the command."""

import gc
import os
import pathlib
import re
import subprocess
import sys

import numpy as np
import pytest

import loopc

TWICE = "export fn twice(x: mut [n]f64) { for i in 0..n { x[i] *= 2; } }\n"
COMMAND = pathlib.Path(sys.executable).with_name("loopc")


def command(*arguments, cwd=None):
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, cwd=cwd, check=False)


def constant(value):
    return f"export fn value() -> i64 {{ return {value}; }}"


def code_mappings():
    lines = pathlib.Path("/proc/self/maps").read_text().splitlines()
    return sum(line.split()[1] == "r-xp" and len(line.split()) == 5 for line in lines)


def test_it_needs_no_compiler_and_no_files(script, tmp_path):
    code = f"import loopc; print(loopc.compile({constant(42)!r}).value())"
    assert script(code, env={"PATH": "", "TMPDIR": str(tmp_path / "none")}, cwd=tmp_path) == "42\n"
    assert not [*tmp_path.iterdir()]


def test_errors_and_warnings_are_those_of_the_command(tmp_path):
    path = tmp_path / "k.loop"
    path.write_text("export fn f() -> i64 { return missing; }")
    with pytest.raises(loopc.CompileError, match="missing") as caught:
        loopc.load(path)
    assert str(caught.value).strip() == command("check", path).stderr.strip()
    path.write_text("export fn f() { let idle = 1; }")
    with pytest.warns(loopc.CompileWarning, match="idle") as warned:
        loopc.load(path)
    assert (str(warned[0].message).strip(), warned[0].filename) == (command("check", path).stderr.strip(), __file__)


def test_the_report_is_that_of_the_command(tmp_path):
    path = tmp_path / "k.loop"
    path.write_text(TWICE)
    report = loopc.load(path, parallel=True, disable="unroll").explain()
    assert report == command("explain", path, "--parallel", "--disable", "unroll").stdout
    k = loopc.load(path)
    assert k.explain() != report
    assert k.explain("twice", verbose=True) == command("explain", path, "--function", "twice", "--verbose").stdout
    with pytest.raises(ValueError, match="no function `twise`"):
        k.explain("twise")


def test_bad_sources_are_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        loopc.load(tmp_path / "none.loop")
    with pytest.raises(loopc.CompileError, match="limit"):
        loopc.load("/dev/zero")
    with pytest.raises(loopc.CompileError, match="UTF-8"):
        loopc.compile("// \udc80")
    with pytest.raises(TypeError, match="`load` takes a path"):
        loopc.compile(tmp_path)


def test_a_file_may_have_a_byte_order_mark_and_any_line_ends(tmp_path):
    (tmp_path / "k.loop").write_bytes(b"\xef\xbb\xbf// one\r\n" + constant(1).encode() + b"\r\n")
    assert loopc.load(tmp_path / "k.loop").value() == 1


def test_options_change_the_code():
    source = "export fn second(x: [n]f64) -> f64 { return x[1]; }"
    cells = np.array([1.0, 2.0])
    assert loopc.compile(source, unchecked=True, level=0, cpu="baseline", verify=True).second(cells[:1]) == 2
    with pytest.raises(loopc.Trap):
        loopc.compile(source, unchecked=False, disable=["simd", "eqsat"], extract="greedy").second(cells[:1])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"fastmath": True}, TypeError, "no option `fastmath`; the options are .*fast_math"),
        ({"parallel": "no"}, TypeError, "must be True or False"),
        ({"level": 7}, ValueError, "invalid value '7'"),
        ({"disable": ["smid"]}, ValueError, "possible values: .*simd"),
        ({"cpu": "z80"}, ValueError, "unknown CPU `z80`"),
        ({"target": "x86_64" if os.uname().machine == "aarch64" else "aarch64"}, ValueError, "cannot run"),
        ({"axioms": "none.loop"}, loopc.CompileError, "cannot read `none.loop`"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        loopc.compile(TWICE, **options)


def test_every_option_of_the_command_is_there():
    listed = command("run", "-h").stdout.split("Compiler options:")[1]
    flags = {flag.replace("-", "_") for flag in re.findall(r"^ +(?:-\w, )?--([\w-]+)", listed, re.MULTILINE)}
    assert flags == {*loopc.Options.__annotations__} - {"level"}


def test_a_function_keeps_its_code_and_source(tmp_path):
    path = tmp_path / "k.loop"
    path.write_text(constant(1) + "export fn plus<T>(x: T) -> T { return x + 1; }")
    k = loopc.load(path)
    value, plus = k.value, k.plus
    path.write_text(constant(2) + "export fn plus<T>(x: T) -> T { return x + 2; }")
    k = loopc.load(path)
    gc.collect()
    assert (value(), plus(0), k.value(), k.plus(0)) == (1, 1, 2, 2)


def test_code_is_freed_with_its_last_function():
    gc.collect()
    before = code_mappings()
    held = [loopc.compile(constant(number), level=0).value for number in range(10)]
    held.append(loopc.compile("export fn same<T>(x: T) -> T { return x; }", level=0).same)
    assert held[-1](1) == 1
    assert code_mappings() == before + 11
    held.clear()
    assert code_mappings() == before


def test_the_command_runs_builds_and_starts_itself(tmp_path):
    (tmp_path / "square.loop").write_text("fn main(n: i64) -> i32 { println(n * n); return 3; }")
    done = command("run", "square.loop", "12", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "144\n")
    assert command("build", "square.loop", cwd=tmp_path).returncode == 0
    assert subprocess.run([tmp_path / "square", "5"], capture_output=True, check=False).stdout == b"25\n"
    assert command("--version").stdout == f"loopc {loopc.__version__}\n"
    assert command("--no-such-flag").returncode == 2
    done = command("fuzz", "--count", "1", "--from", "1", "--jobs", "1", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_the_command_does_not_wait_for_numpy(script):
    assert script("import sys, loopc.__main__; print('numpy' in sys.modules)") == "False\n"
