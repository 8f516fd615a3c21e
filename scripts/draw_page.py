"""Draw docs/page.png, the picture of a game's page. It needs Chromium on the PATH."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from solver import cli

PICTURE = Path(__file__).parent.parent / "docs" / "page.png"
DEAL = ["--seed", "2"]
STEP = 18


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = Path(folder, "page.html")
        cli.run(["play", *DEAL, "--player", "greedy", "--html", str(page)])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1180, "height": 740}, reduced_motion="reduce")
        tab.goto(page.as_uri())
        tab.locator("#moves li").nth(STEP).click()
        shot = Image.open(io.BytesIO(tab.screenshot()))
    shot.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
