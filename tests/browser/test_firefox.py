"""The main path in Firefox, from the same folder."""

import pytest

from browser.harness import FALSE, STRICT, TRUE, call, difference, figure


def test_the_main_path_works_on_a_public_page_under_a_strict_policy(firefox, site, server, release):
    firefox.verify(site.page(figure(f"{FALSE} It is slow."), Content_Security_Policy=STRICT))
    firefox.find(".verdict", "Provisional")
    release()
    assert firefox.finished(server)["claim"]["caption"] == f"{FALSE} It is slow."
    assert firefox.find(".verdict h2").text == "Misleading"
    assert firefox.find(".caption mark").text == "Texas"
    firefox.unfold("evidence")
    firefox.until(lambda: firefox.find(".evidence-item img").get_property("naturalWidth"))

    firefox.find("button", "Reject").click()
    firefox.find("[data-state=done] .verdict h2", "Unverified")


@pytest.mark.parametrize(("host", "capture"), [("news.test", "file"), ("cdn.test", "screenshot")])
def test_a_picture_under_a_layer_is_found(firefox, site, server, photos, host, capture):
    picture = f'<img src="{site.url("/rocket.jpg", host)}">'
    layer = '<div id="it" style="position:absolute;inset:0"></div>'
    firefox.verify(
        site.page(figure(TRUE, f'<div style="position:relative;width:640px">{picture}{layer}</div>'))
    )
    report = firefox.finished(server)
    assert (report["verdict"], report["capture"]) == ("supported", capture)
    assert difference(call(server, f"/checks/{report['id']}/picture"), photos["rocket"].data) < 4
