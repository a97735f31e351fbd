from filmstrip.cli.main import run

run()
