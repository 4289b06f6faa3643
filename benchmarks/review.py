"""The report and `evaluate xmi` on a large batch: python -m benchmarks.review [--notes 10000] [--data ../shared/data]

The batch is made of enriched copies of real cTAKES and CLAMP files, each with words of its own. The browser's figures
are the CPU time of its page, and need Debian's package chromium.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.speed_inputs import varied
from cas_annotators import enrich_file

COMMAND = Path(sys.executable).with_name("cas-annotators")
_EVERY = 4  # of the real files, one in so many is copied


def cost(*arguments: object) -> float:
    """The CPU seconds of a command with one job."""
    command = [COMMAND, *map(str, arguments), "--jobs", "1"]
    run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise SystemExit(f"{arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime


def commands(files: list[Path], folder: Path, notes: int) -> dict[str, float]:
    folder.mkdir()
    run, gold = varied(files, folder / "run", notes), folder / "gold"
    cost("export", run, "-f", "brat", "-o", gold, "--status", "upstream")  # so that there are errors to count
    return {
        "export --format html": cost("export", run, "-f", "html", "-o", folder / "report"),
        "evaluate xmi": cost("evaluate", "xmi", run, "--gold", gold),
    }


def browsing(index: Path) -> Iterator[tuple[str, float]]:
    """The seconds of each step that a reviewer takes."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.set_default_timeout(0)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        steps = {
            "open the index": lambda: page.goto(index.as_uri()),
            "least sure first": lambda: page.click("#least"),
            "the first search": lambda: page.fill("#search", "chest"),
            "a later search": lambda: page.fill("#search", "pain negated"),
            "clear the search": lambda: page.fill("#search", ""),
            "list all mentions": lambda: page.get_by_role("button", name="All mentions").click(),
            "sort them by term": lambda: page.locator("#findings th").first.click(),
        }
        before = 0.0
        for name, step in steps.items():
            step()
            metrics = session.send("Performance.getMetrics")["metrics"]
            spent = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
            yield name, spent - before
            before = spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--notes", type=int, default=10_000)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        scratch, sizes = Path(name), (options.notes // 10, options.notes)
        sources = sorted(options.data.glob("notes/c[lt]*/*.xmi"))[::_EVERY]
        files = [scratch / f"{number}.xmi" for number in range(len(sources))]
        for source, file in zip(sources, files, strict=True):
            enrich_file(source, file)
        small, large = (commands(files, scratch / f"{notes}-notes", notes) for notes in sizes)
        print("| CPU s | {:,} notes | {:,} notes |\n|---|---|---|".format(*sizes))
        for command in small:
            print(f"| `{command}` | {small[command]:.1f} | {large[command]:.1f} |")
        index = scratch / f"{options.notes}-notes/report/index.html"
        print(f"\n| in Chromium, with an index of {index.stat().st_size / 1e6:.0f} MB | CPU s |\n|---|---|")
        for step, seconds in browsing(index):
            print(f"| {step} | {seconds:.2f} |")


if __name__ == "__main__":
    main()
