"""Takes the README's picture of the page, with Chromium: python -m benchmarks.page_picture"""

import io
import shutil

from PIL import Image
from playwright.sync_api import sync_playwright

from support.corpora import REPOSITORY
from support.serving import QUIET_CHROMIUM, serving

WIDTH = 900

if __name__ == "__main__":
    with serving() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 1200})
        page.goto(server.url)
        page.get_by_role("button", name="Relative clause", exact=True).click()
        page.locator(".edges button", has_text="lost").hover()
        card = page.locator("article").bounding_box()
        area = {"x": 0, "y": 0, "width": WIDTH, "height": card["y"] + card["height"] + 16}
        picture = Image.open(io.BytesIO(page.screenshot(clip=area))).convert("RGB")
    small = picture.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE)
    small.save(REPOSITORY / "docs/page.png", optimize=True)
