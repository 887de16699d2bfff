"""The package as users get it: installed outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_command_runs(tmp_path, origin):
    source = tmp_path / "source"
    for package in ("ledger", "projections", "cli"):
        shutil.copytree(
            ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    if origin == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, source, cwd=tmp_path)
        [wanted] = tmp_path.glob("*.whl")
    else:
        git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for step in (("init",), ("add", "."), ("commit", "-m", "Package")):
            run(*git, *step, cwd=source)
        wanted = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    python = tmp_path / "env" / "bin" / "python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        wanted,
        cwd=tmp_path,
    )
    # Dependencies are borrowed from this environment, which brings no trace of the checkout.
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source)
    assert str(packages) in run(python, "-c", "import ledger; print(ledger.__file__)", cwd=tmp_path)
    command = python.with_name("pitledger")
    run(command, "init", "--timezone", "UTC", cwd=tmp_path)
    assert "OK: " in run(command, "demo" if origin == "wheel" else "verify", cwd=tmp_path)
    drawn = "from cli.server.workbench.pages.errors import failed; print(failed(500, '').body)"
    assert "workbench.css?v=" in run(python, "-c", drawn, cwd=tmp_path)


def test_help_imports_none_of_the_ledger(tmp_path):
    script = "import sys; from cli.main import main; main(['--help'], standalone_mode=False)"
    loaded = run(sys.executable, "-c", f"{script}; print(*sys.modules)", cwd=tmp_path).splitlines()[
        -1
    ]
    assert {"ledger", "msgspec", "rich", "psycopg"}.isdisjoint(loaded.split())
