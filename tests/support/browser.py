"""Chromium and Firefox, from the PATH, what they show, and a photo to give them."""

import shutil

import numpy as np
import PIL.Image
from playwright.sync_api import expect

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# The address bar's pop-ups and a spare renderer cost every new tab more CPU than the page does. This list replaces
# Playwright's own, so the rest are those of its entries that the tests need, or that keep the browser quiet.
_FEATURES_OFF = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,PaintHolding,"
    "AimEnabled,DialMediaRouteProvider,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,Translate"
)
# A name that leads to this machine, but that the browser does not trust as it does localhost.
OTHER_HOST = "folioflow.test"
_FIREFOX_SETTINGS = {
    "app.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "toolkit.telemetry.enabled": False,
    # Firefox has no permission for this. It lets a test read the clipboard.
    "dom.events.testing.asyncClipboard": True,
}


def chromium(playwright):
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "Chromium is not on the PATH"
    hosts = f"MAP {OTHER_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    args = [*_QUIET, "--no-proxy-server", f"--host-resolver-rules={hosts}", f"--disable-features={_FEATURES_OFF}"]
    return playwright.chromium.launch(executable_path=path, args=args)


def firefox(playwright):
    """Firefox as it is released, driven over WebDriver BiDi."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    assert path, "Firefox is not on the PATH"
    return playwright.firefox.launch(channel="moz-firefox", executable_path=path, firefox_user_prefs=_FIREFOX_SETTINGS)


def completed(page):
    expect(page.locator("#job-state")).to_contain_text("Completed")


def shown_job(served, page):
    return served.client.status(page.url.rpartition("/")[2].partition("?")[0])


def photograph(page, path):
    """A page's image as a phone would give it: 12 megapixels, unevenly lit, grainy, and stored on its side."""
    pixels = np.asarray(page.resize((3024, 4032), PIL.Image.Resampling.BICUBIC), np.float32)
    light = np.linspace(0.72, 0.9, 4032, dtype=np.float32)[:, None, None] * np.float32([1, 0.97, 0.9])
    grain = np.random.default_rng(0).normal(0, 4.5, (4032, 3024, 1)).astype(np.float32)
    photo = PIL.Image.fromarray((pixels * light + 15 + grain).clip(0, 255).astype(np.uint8))
    (exif := photo.getexif())[0x0112] = 6
    photo.rotate(90, expand=True).save(path, quality=92, exif=exif)
    return path
