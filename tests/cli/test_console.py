"""Both command lines, with other encodings, broken streams and Ctrl-C."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import mupeg_bench
import mupeg_eval
from tests.factories import content, mupeg
from tests.processes import EVALUATOR, MUPEG, needs_posix, run

NAME = "Łódź-步态 é"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0, "PYTHONIOENCODING": ""}


@pytest.fixture(scope="module")
def submission(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console") / "run"
    scenes = mupeg_bench.load("open-mini", "pair").ids
    rows = [{"scene": scene, "subject": "mini-test01"} for scene in scenes]
    mupeg_eval.write_submission(folder, rows, name=NAME, edition="open-mini", split="pair")
    return folder


@pytest.fixture(params=[(*MUPEG, "evaluate"), EVALUATOR], ids=["mupeg", "mupeg_eval"])
def evaluate(request, submission):
    return lambda *more, **options: run(*request.param, submission, *more, **options)


@pytest.fixture
def unread_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("command", [MUPEG, EVALUATOR])
def test_the_version(command):
    assert mupeg_bench.__version__ == mupeg_eval.__version__
    assert run(*command, "--version").stdout == f"mupeg-bench {mupeg_eval.__version__}\n"


@pytest.mark.parametrize(
    ("settings", "encoding"),
    [
        ({"PYTHONIOENCODING": "cp1252"}, "cp1252"),
        ({"PYTHONIOENCODING": "ascii"}, "ascii"),
        ({"PYTHONIOENCODING": "utf-8"}, "utf-8"),
        pytest.param(ASCII_LOCALE, "ascii", marks=needs_posix),
    ],
)
def test_what_an_encoding_lacks_is_escaped(evaluate, settings, encoding):
    result = evaluate(env=settings, encoding=encoding)
    assert result.returncode == 0, result.stderr
    assert NAME.encode(encoding, "backslashreplace").decode(encoding) in result.stdout


def test_json_keeps_a_name_in_any_encoding(evaluate):
    report = json.loads(evaluate("--json", env={"PYTHONIOENCODING": "ascii"}).stdout)
    assert NAME in json.dumps(report, ensure_ascii=False)


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["info", "open-mini"]])
def test_other_commands_print_in_ascii(arguments):
    result = run(*MUPEG, *arguments, env={"PYTHONIOENCODING": "ascii"}, encoding="ascii")
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("\n") > 3


def test_no_file_depends_on_the_locales_encoding(lab, tmp_path):
    commands = [
        ["build", "--walks", lab.table, "--out", "E", "--workers", 1],
        ["baseline", "gei", "E", "--out", "run", "--workers", 1],
        ["evaluate", "run", "--edition", "E"],
        [
            "export",
            "E",
            "--to",
            "mot",
            "--labels",
            "--no-detections",
            "--out",
            "mot",
            "--workers",
            1,
        ],
        ["publish", "E", "--permitted", "--out", "site"],
    ]
    settings = {"PYTHONWARNDEFAULTENCODING": 1, "MUPEG_HOME": tmp_path / "home"}
    results = [run(*MUPEG, *command, cwd=tmp_path, env=settings) for command in commands]
    lines = [line for result in results for line in result.stderr.splitlines()]
    assert [result.returncode for result in results] == [0] * len(commands), lines
    assert [line for line in lines if "EncodingWarning" in line and "mupeg_" in line] == []


@needs_posix
def test_a_closed_output_is_named(evaluate):
    result = evaluate(preexec_fn=lambda: os.close(1))
    assert result.returncode == 2
    assert result.stderr.endswith("error: standard output cannot be written: it is closed.\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_output_is_named(evaluate):
    with Path("/dev/full").open("wb") as full:
        result = evaluate(stdout=full)
    assert result.returncode == 2
    assert result.stderr.endswith("output cannot be written: No space left on device.\n")


@needs_posix
def test_a_reader_that_leaves_ends_it_quietly(evaluate, unread_pipe):
    result = evaluate(stdout=unread_pipe)
    assert (result.returncode, result.stderr) == (141, evaluate().stderr)


@needs_posix
def test_files_are_still_written_when_the_reader_leaves(unread_pipe, tmp_path):
    command = "leaderboard", "--edition", "open-mini", "--split", "pair", "--html", tmp_path / "H"
    assert run(*MUPEG, *command, stdout=unread_pipe).returncode == 141
    assert (tmp_path / "H" / "index.html").is_file()


@needs_posix
def test_messages_never_land_among_the_results(evaluate):
    result = evaluate("--split", "none", preexec_fn=lambda: os.close(2))
    assert (result.returncode, result.stdout) == (2, "")


def build_command(lab, out):
    return ["build", "--walks", str(lab.table), "--out", str(out), "--workers", "2"]


@needs_posix
@pytest.mark.parametrize("fault", ["closed", "unread"])
def test_a_build_needs_no_standard_error(edition, lab, tmp_path, unread_pipe, fault):
    options = {"closed": {"preexec_fn": lambda: os.close(2)}, "unread": {"stderr": unread_pipe}}
    assert run(*MUPEG, *build_command(lab, tmp_path / "E"), **options[fault]).returncode == 0
    assert content(tmp_path / "E") == content(edition)


@needs_posix
@pytest.mark.parametrize("moment", ["starting", "working"])
def test_ctrl_c_ends_a_two_worker_build(edition, lab, tmp_path, moment):
    out = tmp_path / "E"
    process = subprocess.Popen(
        [*MUPEG, *build_command(lab, out)],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as at a terminal
    )
    shown = os.read(process.stderr.fileno(), 1)  # the first progress bar: workers are about to load
    time.sleep(0.1)
    while moment == "working" and process.poll() is None and not any(out.glob(".*/*/scenes/*.h5")):
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGINT)
    shown += process.communicate(timeout=60)[1]  # it returns only when every worker has gone
    assert process.returncode == 130
    assert shown.splitlines()[-1] == b"interrupted", shown.decode()
    assert b"Traceback" not in shown
    assert mupeg(*build_command(lab, out)).code == 0
    assert content(out) == content(edition)
