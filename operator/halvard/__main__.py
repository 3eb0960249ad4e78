from halvard.cli import main

main(prog_name="halvard")
