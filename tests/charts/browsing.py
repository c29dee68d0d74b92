"""Drives the page as a user would."""

import json

from selenium.webdriver.common.by import By


def visit(browser, file, rest="", width=1300, scheme="light"):
    """`rest` is the query and the anchor."""
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": scheme}]})
    browser.get("about:blank")
    errors(browser), requests(browser)
    browser.get(file.as_uri() + rest)


def errors(browser):
    return [entry["message"] for entry in browser.get_log("browser")]


def requests(browser):
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = [event["params"]["request"]["url"] for event in events
            if event["method"] == "Network.requestWillBeSent"]
    return [url for url in urls if not url.startswith(("data:", "chrome:"))]


def shown(browser, selector, what="textContent"):
    """`what` of each match that takes up room."""
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])]"
        f".filter(e => e.getBoundingClientRect().width).map(e => e.{what})", selector)


def tips(browser, within="figure"):
    return shown(browser, f"{within} [data-tip]", "dataset.tip")


def box(browser, selector):
    return shown(browser, selector, "getBoundingClientRect().toJSON()")[0]


def style(browser, selector, name):
    return browser.find_element(By.CSS_SELECTOR, selector).value_of_css_property(name)


def reveal(browser, selector):
    element = browser.find_element(By.CSS_SELECTOR, selector)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center', inline: 'end'})", element)
    return element


def click(browser, selector):
    reveal(browser, selector).click()


def press(browser, selector, touch=False, miss=0):
    """Presses where the element is now, or `miss` pixels to its left, without scrolling to it."""
    at = box(browser, selector)
    place = {"x": at["x"] + at["width"] / 2 - miss, "y": at["y"] + at["height"] / 2}
    if touch:
        for kind, points in (("touchStart", [place]), ("touchEnd", [])):
            browser.execute_cdp_cmd("Input.dispatchTouchEvent",
                                    {"type": kind, "touchPoints": points})
        return
    for kind in ("mousePressed", "mouseReleased"):
        browser.execute_cdp_cmd("Input.dispatchMouseEvent",
                                {"type": kind, "button": "left", "clickCount": 1, **place})
