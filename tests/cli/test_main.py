import click
import pytest

from cli.main import main


def commands(group, path=()):
    """Each command, with the words that name it."""
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield command, (*path, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_every_command_and_option_has_help():
    found = [command for command, _ in commands(main)]
    assert {"import", "thresholds"} <= {command.name for command in found}
    assert [command.name for command in found if not command.help] == []
    options = [(c.name, p) for c in found for p in c.params if isinstance(p, click.Option)]
    assert [(name, option.name) for name, option in options if not option.help] == []


def test_every_option_that_takes_one_value_refuses_a_second(pitledger, tmp_path):
    for command, path in commands(main):
        for option in command.params:
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                said = pitledger(*path, option.opts[0], "1", option.opts[-1], "2", status=2).stderr
                assert f"{option.opts[0]} takes one value, and is given twice" in said
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "line",
    [
        "--db a.db report drop --db b.db",
        "--user ann user list --user bob",
        "report --table=B1 drop --table B2",
        "report drop -oa.csv --output=b.csv",
    ],
)
def test_a_repeat_is_found_however_it_is_written(pitledger, line):
    assert "given twice" in pitledger(*line.split(), status=2).stderr


def test_a_value_that_looks_like_its_option_is_no_repeat(pitledger, house):
    assert "no table '--table'" in pitledger("report", "drop", "--table", "--table").stdout


def test_one_field_takes_one_column(pitledger, tmp_path):
    (tmp_path / "log.csv").write_text("a,b\n1,2\n")
    asked = "check", "log.csv", "--column", "id=a", "--column", "ID=b"
    assert "given twice" in pitledger(*asked, status=2).stderr
