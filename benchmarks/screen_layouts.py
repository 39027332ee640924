# ruff: noqa: E501 (markup)
"""Imitations of the ways in which apps lay out a post, as HTML. None is a copy of a real app's markup."""

from __future__ import annotations

import base64
import html
from dataclasses import dataclass
from datetime import date, timedelta

from babel.dates import format_date

WORDS = {
    "en": "Post|Olivia Marsh|Views|Reposts|Likes|Like|Comment|Share|Follow|View all 48 comments|subscribers|"
    "Tom Reyes|Is this really from today? I saw it in Berlin back in 2012|"
    "Home|Search|Messages|Trending in Paris",
    "ru": "Пост|Ольга Миронова|просмотров|Репосты|Нравится|Нравится|Комментировать|Поделиться|Подписаться|"
    "Посмотреть все комментарии (48)|подписчиков|Иван Орлов|Это правда сегодня? Я видел это в Берлине в 2012|"
    "Главная|Поиск|Сообщения|Актуальное в Париже",
    "uk": "Допис|Олена Мельник|переглядів|Репости|Вподобання|Подобається|Коментувати|Поширити|Стежити|"
    "Переглянути всі коментарі (48)|підписників|Іван Бойко|Це справді сьогодні? Я бачив це в Берліні у 2012|"
    "Головна|Пошук|Повідомлення|Популярне в Парижі",
}
KEYS = "title name views reposts likes like comment share follow all subscribers other reply home search messages trend"
MORE_WORDS = {
    "saved": ("Bookmarks", "Закладки", "Закладки"),
    "translate": ("See translation", "Показать перевод", "Переглянути переклад"),
    "write": ("Post your reply", "Опубликуйте ответ", "Опублікуйте відповідь"),
    "suggested": ("For you", "Рекомендации", "Для вас"),
    "about": (
        "Living in Lisbon since 2016, writing about travel, food and everything in between",
        "Живу в Лиссабоне с 2016 года, пишу о путешествиях, еде и обо всём на свете",
        "Живу в Лісабоні з 2016 року, пишу про подорожі, їжу та про все на світі",
    ),
    "headline": (
        "Heavy snow closes schools across Norway today",
        "Сегодня в Норвегии из-за снегопада закрыты школы",
        "Сьогодні в Норвегії через снігопад зачинені школи",
    ),
    "article": (
        "Readers have sent us many questions about this picture. We have asked for comment and will update this story when we hear back. Sign up to our newsletter for the latest from our desk in London.",
        "Читатели прислали нам много вопросов об этом снимке. Мы запросили комментарий и дополним материал, когда получим ответ. Подпишитесь на рассылку нашей редакции в Лондоне.",
        "Читачі надіслали нам багато запитань про цей знімок. Ми попросили про коментар і доповнимо матеріал, щойно отримаємо відповідь. Підпишіться на розсилку нашої редакції в Лондоні.",
    ),
    "greeting": (
        "Good morning, we have just landed in Madrid",
        "Доброе утро, мы только что прилетели в Мадрид",
        "Доброго ранку, ми щойно прилетіли до Мадрида",
    ),
    "comments": ("48 comments", "48 комментариев", "48 коментарів"),
    "ago": ("5h", "5 ч.", "5 год"),
    "from_post": ("This photo is from a post.", "Это фото из публикации.", "Ця світлина з допису."),
    "answer": ("Reply", "Ответить", "Відповісти"),
    "music": ("Original audio", "Оригинальный звук", "Оригінальний звук"),
    "liked": ("Liked by", "Нравится", "Уподобали"),
    "others": ("and 4,050 others", "и ещё 4 050", "і ще 4 050"),
    "channel": ("The Day's Feed", "Лента дня", "Стрічка дня"),
    "mute": ("MUTE", "УБРАТЬ ЗВУК", "НЕ СПОВІЩАТИ"),
    "forwarded": ("Forwarded many times", "Пересылалось много раз", "Переслано багато разів"),
    "advert": ("Advertisement", "Реклама", "Реклама"),
    "section": ("World", "В мире", "У світі"),
    "credit": ("Photo: reader's archive", "Фото: архив читателя", "Фото: архів читача"),
}
LIGHT = {"ground": "#fff", "page": "#eceef1", "ink": "#101418", "grey": "#5f6b76", "link": "#1d7fd6"}
DARK = {"ground": "#16181c", "page": "#060708", "ink": "#e7e9ea", "grey": "#80868c", "link": "#4ea8f0"}
STYLE = """<meta charset="utf-8"><style>
body {{ margin: 0; background: {ground}; color: {ink}; font: 15px/1.35 {font}; }}
img {{ display: block; width: 100%; min-height: var(--least, 0); max-height: var(--tall, 380px); object-fit: cover; }}
p {{ margin: 8px 0; white-space: pre-wrap; }} a {{ color: {link}; }} i {{ color: {grey}; font-style: normal; }}
.row {{ display: flex; gap: 10px; align-items: center; }} .spread {{ justify-content: space-between; }}
.pad {{ padding: 8px 14px; }} .small {{ font-size: 13px; }} .rule {{ border-top: 1px solid #8884; }}
.face {{ flex: none; width: 40px; height: 40px; border-radius: 50%; background: linear-gradient(#c86, #458); }}
.snap {{ background-image: url({source}); background-size: 300% 300%; }}
</style>"""
STATUS = '<div class="row spread pad small"><b>9:41</b><b>LTE 87%</b></div>'
FACE = '<div class="face"></div>'
BUTTONS = '<div class="row spread pad small rule"><i>{like}</i><i>{comment}</i><i>{share}</i></div>'


@dataclass(frozen=True)
class Screen:
    body: str
    size: tuple[int, int] = (390, 844)
    """A height of 0 crops the screenshot to the post."""
    scale: float = 2
    font: str = "Roboto"


DEVELOPMENT = {
    "microblog": Screen(
        STATUS + '<div class="pad" style="font-size:19px"><b>←&emsp;{title}</b></div><div class="pad">'
        f'<div class="row">{FACE}<div><b>{{name}}</b><br><i>@om_1987</i></div></div>'
        '<p style="font-size:17px">{text}</p><div style="border-radius:14px;overflow:hidden">{img}</div>'
        "<p><i>10:42 · {medium} ·</i> <b>1.2M</b> <i>{views}</i></p></div>"
        '<div class="pad rule small"><b>312</b> <i>{reposts}</i>&emsp;<b>4,051</b> <i>{likes}</i></div>'
        f'<div class="pad rule row">{FACE}<div><b>{{other}}</b> <i>@tr · 2h</i><br>{{reply}}</div></div>',
        scale=3,
    ),
    "network": Screen(
        STATUS + '<div style="height:8px;background:{page}"></div>'
        f'<div class="row pad">{FACE}<div><b>{{name}}</b> · <a><b>{{follow}}</b></a><br>'
        '<i class="small">{long}</i></div></div><div class="pad">{text}</div>{img}'
        '<div class="row spread pad small"><i>2.4K</i><i>{all}</i></div>' + BUTTONS,
        font="Noto Sans",
    ),
    "photo feed": Screen(
        STATUS + f'<div class="row pad">{FACE}<b>om_1987</b></div>{{img}}'
        '<div class="pad" style="font-size:14px"><div style="font-size:22px">♡ ○ ➤</div><b>4,051 {likes}</b>'
        '<p style="margin:4px 0"><b>om_1987</b> {text}</p><i>{all}</i><br><b>tr.photo</b> {reply}'
        '<p style="font-size:11px"><i>{long}</i></p></div>'
    ),
    "channel": Screen(
        STATUS
        + f'<div class="row pad">{FACE}<div><b>{{name}}</b><br><i class="small">18 204 {{subscribers}}</i>'
        '</div></div><div style="height:720px;padding:10px;background:linear-gradient(30deg,#7fa87a,#d5d88d)">'
        '<div style="text-align:center"><b class="small" style="background:#5b7d55;color:#fff;padding:3px 9px;'
        'border-radius:12px">{long}</b></div><div style="margin:12px 40px 0 0;border-radius:14px;'
        'overflow:hidden;background:{ground}">{img}<div class="pad" style="font-size:16px">{text}'
        '<i class="small" style="float:right;margin:4px 0 0 12px">12.4K 10:42</i><div style="clear:both"></div>'
        "</div></div></div>"
    ),
    "cropped": Screen(
        '<div class="pad"><b>{name}</b><br><i>@om_1987</i><p style="font-size:18px">{text}</p>{img}'
        "<p><i>10:42 · {medium}</i></p></div>",
        size=(560, 600),
        scale=1,
        font="DejaVu Sans",
    ),
    "timeline": Screen(
        STATUS + '<div class="row spread pad"><b>{home}</b><i>{search}</i><i>{messages}</i></div>'
        f'<div class="row pad rule" style="align-items:start">{FACE}<div><b>{{name}}</b> <i>@om · {{medium}}</i>'
        '<p style="margin:2px 0 8px">{text}</p><div style="border-radius:10px;overflow:hidden">{img}</div>'
        '<p class="row spread small"><i>48</i><i>312</i><i>4K</i><i>1.2M</i></p></div></div>'
        f'<div class="row pad rule" style="align-items:start">{FACE}<div><b>{{other}}</b> <i>@tr · 2h</i><br>'
        "{reply}</div></div>",
        font="Noto Sans",
    ),
    "desktop": Screen(
        '<div style="display:flex;gap:30px;padding:0 60px;height:800px;background:{page}">'
        '<div style="width:200px;font-size:19px;line-height:2.6">{home}<br>{search}<br>{messages}</div>'
        '<div class="pad" style="width:560px;background:{ground}"><p><b>{title}</b></p>'
        f'<div class="row">{FACE}<div><b>{{name}}</b><br><i>@om@social.example</i></div></div>'
        '<p style="font-size:18px">{text}</p>{img}<p class="small"><i>{medium}, 10:42 · 312 {reposts}</i></p>'
        + BUTTONS
        + '</div><div style="width:240px"><p><b>{trend}</b></p><p>{reply}</p><i>9,870 {views}</i></div></div>',
        size=(1280, 800),
        scale=1.5,
    ),
    "forum": Screen(
        STATUS + '<div class="pad"><span class="small"><b>r/pics</b> <i>· u/om_1987 · {medium}</i></span>'
        '<p style="font-size:18px;font-weight:700">{text}</p>{img}<p class="small"><b>▲ 4.1k ▼&emsp;48&emsp;'
        '{share}</b></p></div><div class="pad rule small"><b>tr_photo</b> <i>· 2h</i><p>{reply}</p></div>',
        scale=2.75,
    ),
    "wall": Screen(
        '<div style="background:#4a76a8;color:#fff">' + STATUS + '<div class="pad"><b>{title}</b></div></div>'
        '<div style="height:760px;padding:10px;background:{page}"><div style="background:{ground};'
        f'border-radius:10px"><div class="row pad">{FACE}<div><a><b>{{name}}</b></a><br>'
        '<i class="small">{dotted} 10:42</i></div></div><div class="pad">{text}</div><div class="pad">{img}</div>'
        + BUTTONS
        + "</div></div>"
    ),
    "messenger": Screen(
        '<div style="background:#0b6b5c;color:#fff">' + STATUS + '<div class="pad"><b>{other}</b></div></div>'
        '<div style="height:760px;padding:10px;background:{page}"><p class="small" style="text-align:center">'
        '<i>{long}</i></p><div style="width:290px;padding:4px;border-radius:8px;background:{ground}">{img}'
        '<div style="padding:4px 6px">{text}<div class="small" style="text-align:right"><i>10:42</i></div></div>'
        '</div><div class="pad" style="margin:14px 0 0 90px;border-radius:8px;background:#5c86">{reply}</div></div>',
        scale=2.5,
    ),
    "lightbox": Screen(
        '<div style="display:flex;height:720px"><div class="row" style="width:880px;background:#000;'
        'justify-content:center"><div style="width:640px">{img}</div></div><div class="pad" style="width:340px">'
        f'<div class="row">{FACE}<div><b>{{name}}</b><br><i class="small">{{long}}</i></div></div><p>{{text}}</p>'
        '<p class="small"><i>2.4K&emsp;{all}</i></p>'
        + BUTTONS
        + '<div class="pad" style="border-radius:16px;background:{page}"><b class="small">{other}</b><br>{reply}</div>'
        "</div></div>",
        size=(1280, 720),
        scale=1.25,
    ),
}
PLAIN = {
    "thread": Screen(
        STATUS + '<div class="row spread pad"><span>‹</span><b>{title}</b><span>···</span></div>'
        f'<div class="pad"><div class="row">{FACE}<b>om_1987</b><i>{{dotted}}</i></div><p>{{text}}</p>'
        '<div style="width:300px;border-radius:8px;overflow:hidden">{img}</div>'
        '<p class="small"><i>♡ 4,051&emsp;○ 48&emsp;⇄ 312</i></p></div>'
        f'<div class="pad rule"><div class="row">{FACE}<b>tr.photo</b><i>2h</i></div><p>{{reply}}</p></div>',
        scale=2.6,
        font="Noto Sans",
    ),
    "photo viewer": Screen(
        '<div class="row" style="height:760px;background:#333;justify-content:center">'
        '<div style="display:flex;background:{ground}"><div class="row" style="width:600px;height:560px;'
        'background:#000">{img}</div><div style="width:400px;font-size:14px">'
        f'<div class="row pad">{FACE}<b>om_1987</b></div><div class="row pad rule" style="align-items:start">{FACE}'
        '<div><b>om_1987</b> {text}<br><i class="small">3w</i></div></div>'
        f'<div class="row pad" style="align-items:start">{FACE}<div><b>tr.photo</b> {{reply}}<br>'
        '<i class="small">2w</i></div></div><div class="pad rule" style="margin-top:160px"><b>4,051 {likes}</b><br>'
        '<i class="small">{long}</i></div></div></div></div>',
        size=(1200, 760),
        scale=1.5,
        font="Noto Sans",
    ),
    "embedded": Screen(
        '<div style="padding:20px"><div class="pad" style="border:1px solid #8886;border-radius:12px">'
        f'<div class="row">{FACE}<div><b>{{name}}</b><br><i>@om_1987 · </i><a><b>{{follow}}</b></a></div></div>'
        '<p style="font-size:20px">{text}</p><div style="border-radius:12px;overflow:hidden">{img}</div>'
        '<p><i>9:05 · {medium}</i></p><p class="rule"><i><b>4K&emsp;{comment}&emsp;{share}</b></i></p></div></div>',
        size=(590, 760),
        scale=1.5,
        font="Liberation Sans",
    ),
    "community": Screen(
        STATUS + '<div class="row spread pad"><i>{home}</i><b>{title}</b><i>{search}</i></div>'
        f'<div class="row pad rule">{FACE}<div class="small">{{name}}<br><i>{{medium}}</i></div></div>'
        '<div class="pad" style="font-size:14px">{text}</div><div class="pad">{img}</div>'
        '<div class="row spread pad small"><span>4K</span><span>{share}</span><span>48</span></div>'
        '<div class="row spread pad small rule" style="position:fixed;bottom:0;width:362px">'
        "<span>{home}</span><span>{search}</span><span>{messages}</span></div>",
        scale=2.75,
    ),
    "group chat": Screen(
        STATUS + f'<div class="row pad">{FACE}<b>{{messages}}</b></div><div class="pad rule">'
        '<div class="row" style="align-items:start">' + FACE + "<div><a><b>{name}</b></a> "
        '<i class="small">{dotted} 10:42</i><p style="margin:2px 0 6px">{text}</p>'
        '<div style="width:280px;border-radius:6px;overflow:hidden">{img}</div></div></div>'
        '<div class="row" style="align-items:start;margin-top:16px">' + FACE + "<div><a><b>{other}</b></a> "
        '<i class="small">{dotted} 11:03</i><br>{reply}</div></div></div>',
        font="Noto Sans",
    ),
}


def page(screen: Screen, jpeg: bytes, text: str, posted: date, language: str, dark: bool) -> str:
    words = [
        f"<a>{word}</a>" if word.startswith("#") else word for word in html.escape(text, False).split(" ")
    ]
    source = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    dates = {
        "medium": format_date(posted, "medium", language),
        "long": format_date(posted, "long", language),
        "dotted": f"{posted:%d.%m.%Y}",
        "short": f"{posted:%d/%m/%Y}" if language == "en" else f"{posted:%d.%m.%y}",
        "iso": str(posted),
    }
    return (STYLE + screen.body).format(
        **dict(zip(KEYS.split(), WORDS[language].split("|"), strict=True)),
        **{key: each[list(WORDS).index(language)] for key, each in MORE_WORDS.items()},
        **(DARK if dark else LIGHT),
        **{key: f"<time>{each}</time>" for key, each in dates.items()},
        medium_later=format_date(posted + timedelta(days=400), "medium", language),
        font=screen.font,
        text=" ".join(words),
        plain=html.escape(text, False),
        source=source,
        img=f'<img src="{source}">',
    )
