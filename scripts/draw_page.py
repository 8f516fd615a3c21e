"""Draw docs/page.png, the fair review of a greedy game. It needs Chromium on the PATH."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import solver
from solver import cli

PICTURE = Path(__file__).parent.parent / "docs" / "page.png"
SEED = 12


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        moves, page = Path(folder, "moves.txt"), Path(folder, "page.html")
        game = solver.play(solver.deal(SEED), player="greedy")
        moves.write_text(" ".join(map(str, game.moves)))
        cli.run(["review", f"--seed={SEED}", str(moves), "--no-peek", f"--html={page}"])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 820}, reduced_motion="reduce")
        tab.goto(page.as_uri())
        tab.click("#curve button:has(.mistake)")
        shot = Image.open(io.BytesIO(tab.screenshot()))
    # With 256 colours it looks much the same at a third of the size.
    shot.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
