"""Times every feature at a small size, a large one and ten times that. See docs/benchmarks.md."""

import argparse
import compileall
from pathlib import Path
from tempfile import TemporaryDirectory

import askless
from benchmarks.common import fresh_file, report
from benchmarks.speed import demanding, interfaces, large, libraries, parts

PARTS = {
    "python": interfaces.python,
    "commands": interfaces.commands,
    "http": interfaces.http,
    "page": interfaces.page,
    "browser": interfaces.browser,
    "cold-start": demanding.cold_start,
    "many-answers": demanding.many_answers,
    "libraries": libraries.libraries,
    "strategies": parts.strategies,
    "readers": parts.readers,
    "cluster": parts.cluster,
    "ten-million": large.ten_million,
    "hundred-million": large.hundred_million,
    "embeddings": large.embeddings,
    "images": large.images,
}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    options.add_argument("--scale", type=float, default=1, help="multiplies every size")
    options.add_argument("--out", type=Path, default=Path("results"), help="for the tables")
    args = options.parse_args()
    # As pip does on installing. Where Python may not write bytecode, each command would compile it.
    compileall.compile_dir(Path(askless.__file__).parent, quiet=1)
    file = fresh_file(args.out, "speed.md")
    for name in args.parts or PARTS:
        with TemporaryDirectory() as scratch:
            header, *rows = PARTS[name](Path(scratch), args.scale)
        report(file, name, header, rows)


if __name__ == "__main__":
    main()
