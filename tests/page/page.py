"""What a reader does with the page, and sees of it."""

from selenium.webdriver.common.keys import Keys

# Sets fields in the answers of one route, on their way to the page.
AMEND = """const [route, fields] = arguments, fetchBefore = window.fetch;
    window.fetch = async (url, options) => {
        const reply = await fetchBefore(url, options);
        if (!String(url).includes(`api/v1/${route}`) || !reply.ok) return reply;
        return Response.json({...await reply.json(), ...fields});
    }"""

# Of each element, whether its middle is what the pointer would hit there, with both its sides in the window.
_IN_SIGHT = """return [...document.querySelectorAll(arguments[0])].map((found) => {
    const box = found.getClientRects()[0];
    return Boolean(box) && box.left >= 0 && box.right <= innerWidth &&
        found.contains(document.elementFromPoint((box.left + box.right) / 2, (box.top + box.bottom) / 2))})"""


def key_of(port):
    return f"{port.node.guid_label}:{port.number}"


def link_hash(port):
    return f"#node={port.node.guid_label}&port={port.number}"


def tile(node):
    return f'.tile[data-key="{node.guid_label}"]'


def root_row(port):
    return f'li[data-key="{key_of(port)}"] .problem'


def press(browser, *keys):
    browser.driver.switch_to.active_element.send_keys(*keys)


def focused(browser, attribute):
    return browser.driver.switch_to.active_element.get_attribute(attribute)


def search(browser, text, title):
    press(browser, "/")
    press(browser, text, Keys.ENTER)
    browser.wait_until(
        lambda: focused(browser, "tagName") == "H2" and title in browser.texts("#details h2")[0], f"'{title}'"
    )


def lit(browser):
    return set(browser.attributes('.tile[data-lit="true"]', "data-key"))


def label_of(browser, node):
    return "".join(browser.attributes(tile(node), "aria-label"))


def wait_for_label(browser, node, part):
    browser.wait_until(lambda: part in label_of(browser, node), f"'{part}' on {node.description}")


def in_sight(browser, selector):
    seen = browser.script(_IN_SIGHT, selector)
    return bool(seen) and all(seen)


def top_of(browser, selector):
    return browser.script("return document.querySelector(arguments[0]).getBoundingClientRect().top", selector)


def scrolls_sideways(browser):
    return browser.script(
        """return [document.documentElement, ...document.querySelectorAll(".pane-body")]
            .some((pane) => pane.scrollWidth > pane.clientWidth)"""
    )


def wait_for_a_refresh(browser):
    """The second round begins once the first has been shown."""
    seen = []
    browser.take_requests()

    def twice():
        seen.extend(url for url in browser.take_requests() if "/check" in url)
        return len(seen) >= 2

    browser.wait_until(twice, "a refresh")
