from thwack.cli import main

main(prog_name="thwack")
