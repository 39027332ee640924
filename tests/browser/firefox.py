"""Drives Firefox with the extension, through Selenium."""

from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from browser.harness import PATIENCE, approve, call, program
from cutline.cli.serve import PORT
from cutline.home.paths import extension_folder


class Firefox:
    def __init__(self, site, extension=None, hosts=()):
        self.extension = extension or extension_folder()
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr", "firefox")
        options.add_argument("-headless")
        preferences = {
            "network.dns.localDomains": ",".join(["news.test", "cdn.test", *hosts]),
            # Nothing else is reached: neither the web, nor the developer's own Cutline.
            "network.security.ports.banned": str(PORT),
            "network.proxy.type": 1,
            "network.proxy.no_proxies_on": ".test",
            **{f"network.proxy.{scheme}": "127.0.0.1" for scheme in ("http", "ssl")},
            **{f"network.proxy.{scheme}_port": site.port for scheme in ("http", "ssl")},
            "network.lna.address_space.public.override": f"127.0.0.1:{site.port}",
        }
        for name, value in preferences.items():
            options.set_preference(name, value)
        service = webdriver.FirefoxService(program("geckodriver"), service_args=["--allow-system-access"])
        self.driver = webdriver.Firefox(options, service)
        self.driver.set_window_size(1280, 960)

    def until(self, condition):
        wait = WebDriverWait(self.driver, PATIENCE / 1000, 0.1, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def find(self, selector, text=""):
        def matching():
            return [it for it in self.driver.find_elements(By.CSS_SELECTOR, selector) if text in it.text]

        return self.until(matching)[0]

    def pair(self, server):
        self.driver.install_addon(str(self.extension), temporary=True)

        def on_options_page():
            self.driver.switch_to.window(self.driver.window_handles[-1])
            return self.driver.current_url.endswith("/options.html")

        self.until(on_options_page)
        address = self.find("#address input")
        address.clear()
        address.send_keys(str(server.port))
        self.find("button", "Save address").click()
        self.find("#address", "Saved.")
        self.find("button", "Pair").click()
        approve(server, self.find(".pairing-code").text)
        self.find("#status", "Connected")
        self.driver.switch_to.new_window("tab")

    def verify(self, url):
        """Use the real menu, and go into the panel."""
        self.driver.get(url)
        self.menu("#it")
        self.enter_panel()

    def click_at(self, x, y):
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y)).click()
        actions.perform()

    def menu(self, selector):
        driver = self.driver
        webdriver.ActionChains(driver).context_click(self.find(selector)).perform()
        with driver.context(driver.CONTEXT_CHROME):
            self.until(
                lambda: driver.execute_script(
                    """const menu = document.getElementById("contentAreaContextMenu");
                    const item = menu.state === "open" && menu.querySelector('[label="Verify image"]');
                    if (item) menu.activateItem(item);
                    return Boolean(item);"""
                )
            )

    def enter_panel(self):
        driver = self.driver

        def panels():
            hosts = driver.find_elements(By.CSS_SELECTOR, "html > div")
            return [
                f for host in hosts for f in host.shadow_root.find_elements(By.CSS_SELECTOR, "[src*=panel]")
            ]

        driver.switch_to.frame(self.until(panels)[0])

    def unfold(self, name):
        section = self.find(f"details.section.{name}:not([hidden])")
        if not section.get_property("open"):
            section.find_element(By.CSS_SELECTOR, "summary").click()

    def finished(self, server):
        return call(server, f"/checks/{self.find('[data-state=done]').get_attribute('data-id')}")
