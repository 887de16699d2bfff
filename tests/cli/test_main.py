import click

from cli.main import main


def commands(group):
    for name in group.list_commands(click.Context(group)):
        yield (command := group.get_command(click.Context(group), name))
        if isinstance(command, click.Group):
            yield from commands(command)


def test_every_command_and_option_has_help():
    found = list(commands(main))
    assert {"import", "thresholds"} <= {command.name for command in found}
    assert [command.name for command in found if not command.help] == []
    options = [(c.name, p) for c in found for p in c.params if isinstance(p, click.Option)]
    assert [(name, option.name) for name, option in options if not option.help] == []
