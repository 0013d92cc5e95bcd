from sidelight.cli.main import run_application

run_application()
