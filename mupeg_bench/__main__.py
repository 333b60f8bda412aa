from mupeg_bench.cli import main

main()
