"""The `thwack` process."""

import gc
import os


def run() -> None:
    # Our matrices are small, so BLAS's threads cost more than they give, and battles have threads of their own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most commands are over in a moment, and collecting while they import would take a tenth of it.
    gc.set_threshold(200_000)
    from thwack.cli import main

    try:
        main(prog_name="thwack")
    finally:
        gc.freeze()  # Nor is there any need to collect on the way out.


if __name__ == "__main__":
    run()
