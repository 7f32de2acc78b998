from farshore.cli import main

main(prog_name="farshore")
