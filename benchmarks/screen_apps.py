# ruff: noqa: E501 (markup)
"""Closer imitations of well-known apps, with their icons, avatars, side columns and neighbouring posts."""

from __future__ import annotations

import random

from benchmarks.screen_layouts import Screen

SHAPES = {
    "heart": "M12 20C5 15 3 12 3 8.5a4.5 4.5 0 0 1 9-1 4.5 4.5 0 0 1 9 1c0 3.5-2 6.5-9 11.5z",
    "talk": "M21 11.5a8.5 8 0 1 0-5 7.3L21 20l-1.2-4.5a8 8 0 0 0 1.2-4z",
    "repost": "M3 8l3-3 3 3M6 5v11q0 2 2 2h5M21 16l-3 3-3-3M18 19V8q0-2-2-2h-5",
    "send": "M3 4h18L12 20l-2-9zM10 11l11-7",
    "mark": "M6 3h12v18l-6-5-6 5z",
    "home": "M4 10l8-7 8 7v11h-6v-6h-4v6H4z",
    "find": "M17 10.5a6.5 6.5 0 1 0-2 4.7L21 21l-6-5.8a6.5 6.5 0 0 0 2-4.7",
    "back": "M20 12H4l7-7M4 12l7 7",
    "more": "M4 12h1M11.5 12h1M19 12h1",
    "eye": "M2 12q10-13 20 0-10 13-20 0M10 12a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
    "up": "M12 3l8 9h-5v9H9v-9H4z",
    "world": "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0h18M12 3q7 9 0 18-7-9 0-18",
}


def icon(name: str, size: int = 20) -> str:
    return f'<svg width="{size}" height="{size}" viewBox="0 0 24 24" style="flex:none;vertical-align:middle;fill:none;stroke:currentColor;stroke-width:1.9;stroke-linecap:round"><path d="{SHAPES[name]}"/></svg>'


def div(style: str, *inner: str) -> str:
    return f'<div style="{style}">{"".join(inner)}</div>'


def row(style: str, *inner: str) -> str:
    return div(f"display:flex;gap:8px;align-items:center;{style}", *inner)


def face(size: int = 40, spot: int = 30) -> str:
    return f'<div class="snap" style="flex:none;width:{size}px;height:{size}px;border-radius:50%;background-position:{spot}% 40%"></div>'


def counters(style: str, size: int = 18, **counts: str) -> str:
    return row(style, *(f"<span>{icon(name, size)} {count}</span>" for name, count in counts.items()))


def pill(text: str, style: str = "background:{page}") -> str:
    return div(f"padding:6px 13px;border-radius:18px;white-space:nowrap;{style}", text)


def photo(style: str = "") -> str:
    return div(f"overflow:hidden;{style}", "{img}")


def other_photo(style: str) -> str:
    return f'<div class="snap" style="transform:scaleY(-1);filter:hue-rotate(90deg);{style}"></div>'


SPREAD = "justify-content:space-between;"
TOP = "align-items:start;"
RULE = "border-top:1px solid #8884;"
GAP = div("flex:1")
TICK = '<span style="display:inline-block;width:15px;height:15px;border-radius:50%;background:#1d9bf0;color:#fff;font:11px/15px DejaVu Sans;text-align:center">✓</span>'
STATUS = row("padding:12px 26px 8px;font-weight:700", "18:07", GAP, "<small>▂▄▆ 5G</small>", div("width:24px;height:11px;border-radius:3px;background:currentColor"))  # fmt: skip
TABS = row(SPREAD + RULE + "position:fixed;inset:auto 0 0;padding:12px 30px 28px;background:{ground}", *(icon(name, 26) for name in ("home", "find", "heart", "send")))  # fmt: skip
INVERSE = "background:{ink};color:{ground};font-weight:700"
WALLPAPER = "background:radial-gradient(circle,#0000 7px,#8883 8px 9px,#0000 10px) 0 0/37px 43px,"
SANS = "Roboto, Noto Sans"
DISPLAY = "Inter, Noto Sans Display"

# fmt: off
APPS = {
    "X on a phone": Screen(
        STATUS + row("padding:8px 16px;gap:30px;font-size:18px", icon("back"), "<b>{title}</b>")
        + div("padding:6px 14px",
            row("", face(), f"<div><b>{{name}}</b> {TICK}<br><i>@om_1987</i></div>", GAP, pill("{follow}", INVERSE), icon("more")),
            '<p style="font-size:17px;margin:12px 0">{text}</p>', photo("border-radius:16px"),
            "<p><i>10:42 · {short} ·</i> <b>48.1K</b> <i>{views}</i></p>",
            counters(SPREAD + RULE + "padding:10px 0;color:{grey}", 21, talk="48", repost="312", heart="4K", mark="97", send=""))
        + row(TOP + RULE + "padding:10px 14px", face(40, 80), "<div><b>{other}</b> <i>@treyes · {medium_later}</i><br>{reply}</div>") + TABS,
        scale=3, font=DISPLAY),
    "X on a desktop": Screen(
        row(TOP + "gap:0;padding-left:90px",
            div("width:250px;font-size:20px", *(row("padding:14px 0;gap:18px", icon(name, 26), word) for name, word in (("home", "{home}"), ("find", "{search}"), ("send", "{messages}"), ("mark", "{saved}"))), pill("{title}", INVERSE + ";width:180px;text-align:center;padding:14px")),
            div("width:568px;height:900px;padding:0 16px;border:solid #8884;border-width:0 1px",
                row("padding:12px 0 20px;gap:34px;font-size:20px", icon("back"), "<b>{title}</b>"),
                row("", face(), f"<div><b>{{name}}</b> {TICK}<br><i>@om_1987</i></div>", GAP, icon("more")),
                '<p style="font-size:17px;margin:12px 0 2px">{text}</p><a style="font-size:13px">{translate}</a>', photo("margin:12px 0;border-radius:16px"),
                "<p><i>10:42 · {medium} ·</i> <b>1.2M</b> <i>{views}</i></p>",
                counters(SPREAD + RULE + "padding:12px 4px;font-size:13px;color:{grey}", 22, talk="48", repost="312", heart="4K", mark="97", send=""),
                row(RULE + "padding:14px 0;font-size:20px", face(40, 5), "<i>{write}</i>"),
                row(TOP + RULE + "padding:12px 0", face(40, 80), "<div><b>{other}</b> <i>@treyes · {medium_later}</i><br>{reply}</div>")),
            div("width:330px;margin:6px 30px", pill(icon("find", 16) + " <i>{search}</i>"),
                div("margin-top:16px;padding:12px 16px;border:1px solid #8884;border-radius:16px", '<b style="font-size:20px">{suggested}</b>', row(TOP + "margin-top:12px", face(), "<div><b>{name}</b><br><i>@om_1987</i><br>{about}</div>")),
                div("margin-top:16px;padding:12px 16px;border:1px solid #8884;border-radius:16px", '<p><i class="small">{trend}</i><br><b>{headline}</b><br><i class="small">9,870 {views}</i></p>' * 3))),
        size=(1440, 860), scale=1, font=SANS),
    "X cropped": Screen(
        row(TOP + "padding:10px 14px", face(), div("flex:1",
            f"<b>{{name}}</b> {TICK} <i>@om_1987 · {{medium}}</i>", '<p style="margin:1px 0 10px">{text}</p>', photo("border-radius:16px"),
            counters(SPREAD + "padding-top:10px;font-size:13px;color:{grey}", talk="48", repost="312", heart="4K", eye="1.2M"))),
        size=(598, 0), scale=1.25, font=DISPLAY),
    "Facebook feed": Screen(
        STATUS + row("padding:2px 14px 8px", '<b style="font-size:26px;color:#0866ff">network</b>', GAP, icon("find", 24), icon("talk", 24))
        + counters("justify-content:space-around;padding:10px;font-size:13px;color:{grey}", heart="{like}", talk="{comment}", send="{share}") + div("height:6px;background:#8886")
        + row("padding:10px 12px 6px", face(), f'<div><b>{{name}}</b> · <a><b>{{follow}}</b></a><br><i class="small">{{long}} · {icon("world", 12)}</i></div>', GAP, icon("more"))
        + div("padding:0 12px 8px", "{text}", '<br><i class="small"><b>{translate}</b></i>') + photo()
        + row("padding:8px 12px;font-size:14px", div("width:18px;height:18px;border-radius:50%;background:#0866ff"), "<i>2.4K</i>", GAP, "<i>{comments} · 312 {reposts}</i>")
        + counters("justify-content:space-around;padding:8px;font-size:13px;color:{grey}", heart="{like}", talk="{comment}", send="{share}") + div("height:6px;background:#8886")
        + row("padding:10px 12px 6px", face(40, 80), '<div><b>{other}</b><br><i class="small">{ago}</i></div>') + div("padding:0 12px 8px", "{headline}. {about}") + other_photo("height:300px"),
        scale=2.75, font=SANS),
    "Facebook viewer": Screen(
        row(TOP + "gap:0",
            row("width:1006px;height:768px;background:#000;justify-content:center;color:#fff", div("position:absolute;left:16px;top:14px", icon("back", 26)), div("position:absolute;left:960px;top:14px", icon("find", 26)), photo("width:860px;--tall:768px")),
            div("width:360px", row("padding:8px 16px;justify-content:end", pill(icon("home")), pill(icon("talk")), face(36, 5)),
                row(RULE + "padding:12px 16px;font-size:13px", "<i>{from_post}</i>", GAP, "<a><b>{title}</b></a>"),
                row(RULE + "padding:14px 16px 8px", face(), '<div><b>{name}</b><br><i class="small">{long}</i></div>', GAP, icon("more")), div("padding:4px 16px", "{text}"),
                counters(SPREAD + "padding:10px 16px;color:{grey}", heart="2.4K", talk="48", send="312"),
                row(SPREAD + RULE + "padding:10px 16px;font-size:13px", "<i><b>{like}</b></i><i><b>{comment}</b></i><i><b>{share}</b></i>"),
                *(row(TOP + "padding:8px 16px", face(32, 80), "<div>" + div("padding:8px 12px;border-radius:18px;background:{page}", '<b class="small">{other}</b><br>', words) + '<i class="small">{ago}&emsp;<b>{like}&emsp;{answer}</b></i></div>') for words in ("{reply}", "{about}")))),
        size=(1366, 768), scale=1, font=SANS),
    "Instagram": Screen(
        STATUS + row(SPREAD + "padding:6px 14px", icon("back", 24), "<b>{title}</b>", "<a><b>{follow}</b></a>")
        + row("padding:8px 12px;font-size:13px", face(32), "<div><b>olivia.marsh</b><br><small>{music}</small></div>", GAP, icon("more")) + photo()
        + counters("padding:10px 12px;gap:14px;font-size:14px;font-weight:700", 24, heart="4,051", talk="48", send="312")
        + div("padding:0 12px;font-size:14px", '{liked} <b>tr.photo</b> {others}<p style="margin:4px 0"><b>olivia.marsh</b> {text}</p><i>{all}</i><p style="margin:4px 0"><b>tr.photo</b> {reply}</p><i style="font-size:12px">{long} ·</i> <b style="font-size:12px">{translate}</b>') + TABS,
        scale=3, font=DISPLAY),
    "Telegram channel": Screen(
        div("background:#517da2;color:#fff", STATUS, row("padding:4px 14px 8px;gap:14px", icon("back", 24), face(42), '<div><b style="font-size:17px">{channel}</b><br><span class="small" style="opacity:.75">18 204 {subscribers}</span></div>'))
        + div("height:780px;padding:0 44px 0 10px;font-size:16px;" + WALLPAPER + "linear-gradient(30deg,#6ba58788,#d5d88d88)",
            div("padding:8px 10px;border-radius:0 0 14px 14px;background:{ground}", "{headline}", div("text-align:right;font-size:12px", f"<i>{icon('eye', 14)} 31.9K 22:15</i>")),
            row("justify-content:center;margin:8px", pill("{long}", "background:#0005;color:#fff;font-size:13px;font-weight:700;padding:3px 9px")),
            div("border-radius:14px;overflow:hidden;background:{ground}", div("padding:6px 10px;font-size:14px", "<a><b>{channel}</b></a>"), photo(),
                div("padding:6px 10px", "{text}<br><br><a>{follow} | {channel}</a>", row("margin-top:6px;font-size:13px", pill("<a>♥ 412</a>"), pill("<a>☹ 37</a>"), GAP, f"<i>{icon('eye', 14)} 12.4K 10:42</i>")),
                div(RULE + "padding:10px;font-size:14px", "<a><b>{comments}</b></a>")))
        + div("position:fixed;inset:auto 0 0;padding:14px;text-align:center;background:{ground}", "<a><b>{mute}</b></a>"),
        scale=2.75, font=SANS),
    "WhatsApp forward": Screen(
        STATUS + row("padding:4px 12px 8px", icon("back", 24), face(38, 80), '<span style="font-size:18px">{other}</span>', GAP, icon("more"))
        + div("height:780px;padding:8px 14px;font-size:16px;" + WALLPAPER + "#b8a68c33",
            row("justify-content:center;margin-bottom:8px", pill("<i>{long}</i>", "background:{ground};font-size:12px;border-radius:8px")),
            div("width:250px;margin-bottom:6px;padding:6px 9px;border-radius:10px;background:{ground}", '{greeting} <i style="float:right;font-size:11px;margin-top:7px">10:41</i><div style="clear:both"></div>'),
            div("width:286px;padding:4px;border-radius:10px;background:{ground}", div("padding:2px 6px 4px;font-size:13px", f"<i style='font-style:italic'>{icon('send', 13)} {{forwarded}}</i>"), photo("border-radius:8px"),
                div("padding:4px 6px", '{text} <i style="float:right;font-size:11px;margin-top:7px">10:42</i><div style="clear:both"></div>')),
            div("margin:10px 0 0 80px;padding:6px 9px;border-radius:10px;background:linear-gradient(#25d36644,#25d36644),{ground}", '{reply} <i style="float:right;font-size:11px;margin-top:7px">10:50 ✓✓</i><div style="clear:both"></div>'))
        + div("position:fixed;inset:auto 60px 14px 8px", pill("<i>{messages}</i>", "background:{ground};padding:13px 44px;border-radius:24px;font-size:17px")),
        scale=2.5, font=SANS),
    "VK on a desktop": Screen(
        row("padding:8px 110px;gap:110px", '<b style="font-size:20px;color:#07f">wall</b>', pill("<i>{search}</i>", "background:{page};width:200px;border-radius:8px"))
        + row(TOP + "gap:16px;height:800px;padding:16px 110px;font-size:13px;background:{page}",
            div("width:150px", *(row("padding:6px 0", f"<a>{icon(name)}</a>", word) for name, word in (("home", "{home}"), ("talk", "{messages}"), ("find", "{search}"), ("mark", "{saved}"), ("heart", "{likes}")))),
            div("width:510px;padding:16px 20px;border-radius:12px;background:{ground}", row("", face(44), "<div><a><b>{channel}</b></a><br><i>{medium}</i></div>", GAP, icon("more")), '<p style="line-height:1.46">{text}</p>', photo("border-radius:8px"),
                row("margin:12px 0;color:{grey}", pill(icon("heart") + " 412"), pill(icon("talk") + " 48"), pill(icon("send") + " 31"), GAP, icon("eye", 16) + "12K"),
                row(TOP + RULE + "padding-top:10px", face(34, 80), "<div><a><b>{other}</b></a><br>{reply}<br><i>{medium_later}</i> <a>{answer}</a></div>")),
            div("width:300px;padding:16px;border-radius:12px;background:{ground}", other_photo("height:170px;border-radius:8px"), "<p><b>{headline}</b></p>{about}<p><i>{advert}</i></p>")),
        size=(1280, 760), scale=1.5, font=SANS),
    "Reddit": Screen(
        STATUS + row("padding:8px 16px;gap:20px", icon("back", 22), GAP, icon("find", 22), icon("more", 22), face(28, 5))
        + div("padding:4px 16px", row("font-size:12px", face(32), "<div><i><b>r/pics</b></i><br><a>u/om_1987</a> <i>· {ago} · i.example</i></div>", GAP, pill("<b>{follow}</b>", "background:#0a449b;color:#fff")),
            '<p style="font-size:18px;font-weight:700;line-height:1.25;margin-bottom:6px">{text}</p>', row("margin-bottom:8px;font-size:12px", pill("{section}", "background:#ffd635;color:#000;padding:1px 8px")))
        + photo() + row("padding:10px 16px;font-size:12px;font-weight:700", *(pill(text, "border:1px solid #8886") for text in (icon("up", 16) + " 4.1k", icon("talk", 16) + " 48", icon("send", 16) + " {share}")))
        + "".join(div("padding:10px 16px;border-top:8px solid {page};font-size:14px", row("font-size:12px", face(24, 80), "<i><b>tr_photo</b> · {ago}</i>"), f"<p>{words}</p>", counters("justify-content:end;gap:18px;font-size:12px;color:{grey}", 16, talk="{answer}", up="212")) for words in ("{reply}", "{about}")),
        scale=2.6, font=SANS),
    "Bluesky": Screen(
        STATUS + row("padding:8px 16px;gap:20px;font-size:18px", icon("back"), "<b>{title}</b>")
        + div(RULE + "padding:12px 16px", row("", face(42), '<div><b style="font-size:17px">{name}</b><br><i>@om.sky.example</i></div>', GAP, pill("<b>+ {follow}</b>", "background:#1083fe;color:#fff;font-size:13px")),
            '<p style="font-size:19px;line-height:1.3">{text}</p>', photo("border-radius:10px"),
            f'<p class="small"><i>{{long}}, 10:42&ensp;{icon("world", 13)} {{answer}}</i> <a>{{translate}}</a></p>', div(RULE + "padding:9px 0", "<b>312</b> <i>{reposts}</i>&emsp;<b>4K</b> <i>{likes}</i>"),
            counters(SPREAD + RULE + "padding:9px 6px 0;color:{grey}", 22, talk="48", repost="312", heart="4K", more=""))
        + row(TOP + RULE + "padding:10px 16px", face(42, 80), "<div><b>{other}</b> <i>@tr.sky · {ago}</i><br>{reply}</div>") + TABS,
        scale=2, font=DISPLAY),
    "Threads": Screen(
        STATUS + row("justify-content:space-around;padding:10px", "<b>{suggested}</b>", "<i><b>{saved}</b></i>")
        + row(TOP + RULE + "padding:12px;gap:12px", face(36, 80), div("flex:1", "<b>tr.photo</b> <i>{ago}</i><br>{headline}. {about}", counters("gap:20px;margin-top:10px;font-size:13px", heart="12", talk="3", repost="", send="")))
        + row(TOP + RULE + "padding:12px;gap:12px", face(36), div("flex:1", f"<b>olivia.marsh</b> {TICK} <i>{{dotted}}</i><br>{{text}}", photo("margin-top:8px;border-radius:8px"), counters("gap:20px;margin-top:10px;font-size:13px", heart="4,051", talk="48", repost="312", send="")))
        + row(TOP + RULE + "padding:12px;gap:12px", face(36, 5), div("flex:1", "<b>night.owl</b> <i>{ago}</i><br>{reply}")) + TABS,
        scale=3, font=DISPLAY),
    "short video": Screen(
        div("height:844px;background:#000;color:#fff;text-shadow:0 0 2px #0008",
            div("position:absolute;inset:150px 0 auto;--tall:520px", photo()), div("position:relative", STATUS, row("justify-content:center;gap:20px;padding:10px;font-weight:700", '<span style="opacity:.7">{saved}</span>', "{suggested}")),
            div("position:absolute;top:190px;left:40px;right:60px;text-align:center;font:700 19px/1.4 Noto Sans", '<span style="padding:2px 8px;border-radius:6px;background:#fff;color:#000;text-shadow:none;box-decoration-break:clone;-webkit-box-decoration-break:clone">{plain}</span>'),
            div("position:absolute;right:10px;top:410px;text-align:center;font-size:12px;line-height:1.8", face(44), *(f"<br>{icon(name, 32)}<br>{count}" for name, count in (("heart", "48.1K"), ("talk", "312"), ("mark", "970"), ("send", "1204")))),
            div("position:absolute;left:12px;bottom:90px", '<b>{name}</b> <span style="opacity:.6">· {iso}</span><br><b>#fyp #viral</b><br><span class="small">♫ {music}</span>'),
            row(SPREAD + "position:absolute;inset:auto 24px 26px;font-size:11px;text-align:center", *(f"<div>{icon(name, 24)}<br>{word}</div>" for name, word in (("home", "{home}"), ("find", "{search}"), ("talk", "{messages}"), ("mark", "{saved}"))))),
        scale=2.75, font=SANS),
    "news app": Screen(
        div("background:#b80000;color:#fff", STATUS, row(SPREAD + "padding:6px 14px 12px", icon("back", 22), '<b style="font-size:19px">{channel}</b>', icon("send", 22)))
        + div("padding:12px 16px", '<a class="small"><b>{section}</b></a><p style="font:700 22px/1.25 Noto Serif">{text}</p><span class="small"><b>{name}</b><br><i>{long}, 10:42</i></span>') + photo()
        + div("padding:4px 16px", '<i style="font-size:12px">{credit}</i><p style="font:17px/1.5 Noto Serif">{article}</p>'),
        scale=2, font=SANS),
}
MORE_APPS = {
    "story": Screen(
    photo("--tall:844px;--least:844px")
    + div("position:absolute;inset:0;color:#fff;text-shadow:0 0 3px #000;background:linear-gradient(#0008,#0000 20% 85%,#0008)", STATUS,
        row("padding:14px 12px;font-size:14px", face(32), '<b>olivia.marsh</b> <span style="opacity:.7">{ago}</span>', GAP, icon("more", 24)),
        div("margin:330px 36px 0;text-align:center;font-size:22px;font-weight:700", "{plain}"),
        row("position:absolute;inset:auto 14px 30px;gap:16px", pill("{write}", "flex:1;padding:11px 18px;border:1px solid #fff;border-radius:24px"), icon("heart", 26), icon("send", 26))),
    scale=2.75, font=SANS),
    "X viewer": Screen(
        row(TOP + "gap:0", div("width:1090px;height:800px;background:#000;color:#fff", row("height:750px;justify-content:center", photo("width:900px;--tall:750px")), counters("justify-content:center;gap:90px;padding:14px;font-size:13px", talk="48", repost="312", heart="4K", eye="1.2M")),
            div("width:318px;padding:12px 16px", row("", face(), f"<div><b>{{name}}</b> {TICK}<br><i>@om_1987</i></div>", GAP, icon("more")), '<p style="font-size:17px">{text}</p><p><i>10:42 · {medium} ·</i> <b>1.2M</b> <i>{views}</i></p>',
                counters(SPREAD + RULE + "padding:12px 0;font-size:13px;color:{grey}", talk="48", repost="312", heart="4K"), row(TOP + RULE + "padding:12px 0", face(40, 80), "<div><b>{other}</b> <i>@tr · {medium_later}</i><br>{reply}</div>"))),
        size=(1440, 800), scale=1.25, font=DISPLAY),
    "X reply": Screen(
        STATUS + row(TOP + "padding:10px 14px", face(40, 80), div("flex:1", "<b>{other}</b> <i>@tr · {ago}</i><br>{headline}. {about}", counters(SPREAD + "padding-top:8px;font-size:13px;color:{grey}", talk="8", repost="12", heart="40", eye="2K")))
        + div("padding:6px 14px", row("", face(), "<div><b>{name}</b><br><i>@om_1987</i></div>"), '<p><i>{answer}</i> <a>@tr</a></p><p style="font-size:17px">{text}</p>', photo("border-radius:16px"), "<p><i>10:42 · {dotted}</i></p>") + TABS,
        scale=3, font=SANS),
    "LinkedIn": Screen(
        div("padding:10px;background:{page}", div("border-radius:8px;background:{ground};font-size:14px", row("padding:8px 14px;font-size:12px", face(24, 80), "<b>{other}</b> <i>{likes}</i>"),
            row(TOP + RULE + "padding:10px 14px", face(48), '<div><b>{name}</b> <i>· 3rd+</i><div style="font-size:12px"><i>{about}<br>{ago}</i></div></div>', GAP, "<a><b>+&nbsp;{follow}</b></a>"), div("padding:0 14px 8px", "{text}"), photo(),
            row(SPREAD + "padding:8px 14px;font-size:12px", "<i>{other} {others}</i><i>{comments}</i>"), counters(RULE + "justify-content:space-around;padding:12px;font-weight:700", heart="{like}", talk="{comment}", send="{share}"))),
        size=(575, 0), scale=1.5, font=SANS),
    "Telegram on a desktop": Screen(
        row(TOP + "gap:0;font-size:13px", div("width:330px", *(row("padding:8px 10px", face(46, 9 * n), div("flex:1;overflow:hidden;white-space:nowrap", row(SPREAD, "<b>{other}</b><i>{medium_later}</i>"), "<i>{greeting}</i>")) for n in range(10))),
            div("flex:1", div("padding:9px 16px", "<b>{channel}</b><br><i>18 204 {subscribers}</i>"), div("height:700px;padding:10px;" + WALLPAPER + "#74b4e066", row("justify-content:center;margin-bottom:8px", pill("<b>{long}</b>", "background:#0006;color:#fff;padding:3px 10px")),
                div("width:430px;border-radius:12px;overflow:hidden;background:{ground}", photo(), div("padding:8px 12px", "<b>{text}</b><br><br><a>@days_feed</a>", div("text-align:right", "<i>12.4K 10:42</i>"))),
                div("width:406px;margin-top:8px;padding:8px 12px;border-radius:12px;background:{ground}", "{article}", div("text-align:right", "<i>9.1K 11:30</i>"))))),
        size=(1100, 720), scale=1.5, font=SANS),
    "Instagram feed": Screen(
        STATUS + div("padding:0 12px 14px;font-size:14px", '<b>night.owl</b> {headline}<br><i>{all}</i><br><i style="font-size:12px">{medium_later}</i>')
        + row("padding:8px 12px;font-size:14px", face(32), "<div><b>daily_lens</b><br><small>Lisbon, Portugal</small></div>", GAP, icon("more")) + photo("--tall:420px")
        + row("padding:10px 12px;gap:16px", icon("heart", 24), icon("talk", 24), icon("send", 24), GAP, icon("mark", 24))
        + div("padding:0 12px;font-size:14px", '<b>4,051 {likes}</b><p style="margin:4px 0"><b>daily_lens</b> {text}</p><i>{all}</i><br><i style="font-size:12px">{long}</i>') + TABS,
        scale=2.75, font=SANS),
    "pinboard": Screen(
        STATUS + photo("margin:4px;border-radius:20px") + counters("padding:12px;gap:20px;font-weight:700", 24, heart="412", talk="48", send="")
        + div("padding:0 12px", row("font-size:13px", face(22), "{name}"), '<p style="font-size:20px;font-weight:700">{text}</p><i>{all}</i><p><b>{other}</b> {reply}</p><p style="font-size:17px"><b>{suggested}</b></p>', row("", other_photo("flex:1;height:240px;border-radius:16px"), other_photo("flex:1;height:240px;border-radius:16px"))),
        scale=2.5, font=DISPLAY),
    "blog": Screen(
        row(SPREAD + "padding:14px 120px;border-bottom:1px solid #8884", '<b style="font-size:22px">{channel}</b>', "{home}&emsp;{section}&emsp;{search}")
        + row(TOP + "gap:50px;padding:10px 120px", div("width:660px", '<p style="font:30px/1.2 DejaVu Serif">{text}</p><p class="small"><a>{name}</a> <i>| {long} | {comments}</i></p>', photo(), "<p>{article}</p>"),
            div("width:280px", "<p><b>{trend}</b></p>", '<p>{headline}<br><i class="small">{medium_later}</i></p>' * 4)),
        size=(1280, 800), scale=1, font=SANS),
}
# fmt: on
KEPT_BACK = {name: APPS[name] for name in random.Random(0).sample(sorted(APPS), 4)}
"""Drawn by lot, and not rendered until the rules were settled. Some rules have been mended on them since."""
TUNED = {name: screen for name, screen in APPS.items() if name not in KEPT_BACK} | MORE_APPS
