"""Tells a post that was copied, or photographed, with its end still behind "Show more"."""

import re

from cutline.values import Claim

MORE = (
    "(?:(?:show|see|read|view) )?more",
    "continue reading|expand|show full (?:post|text)",
    "mehr(?: anzeigen| ansehen| lesen)?|weiterlesen",
    "(?:(?:en )?(?:voir|afficher|lire) )?(?:plus|la suite)",
    "(?:(?:ver|mostrar|leer|ler) )?(?:más|mais)",
    "(?:mostra |leggi )?(?:altro|di più|tutto)",
    "meer(?: weergeven| lezen)?",
    "(?:pokaż |zobacz |wyświetl )?więcej",
    "daha fazla(?:sını)?(?: göster| gör)?|devamı(?:nı gör)?",
    "(?:lihat )?selengkapnya|tampilkan lebih banyak",
    "xem thêm",
    "(?:показать )?(?:ещё|еще|полностью)|читать далее|(?:показати )?більше",
    "(?:عرض |قراءة )?المزيد",
    "और (?:देखें|दिखाएं|पढ़ें)",
    "さらに表示|もっと見る|続きを読む",
    "더 ?보기",
    "展开|展開|全文|(?:查看|显示|顯示)更多",
    "ดูเพิ่มเติม",
)
"""What that control says. The extension has the same list."""

_LABEL = re.compile(
    rf"(?P<before>…|\.\.\.|\n| )\s*[(\[]?(?P<label>{'|'.join(MORE)})[)\]…. ]*$", re.IGNORECASE
)
_TAIL = 60


def ends_in_more(caption: str) -> bool:
    """Whether it ends with the control's label, and not with the same words as part of a sentence."""
    found = _LABEL.search(caption.rstrip()[-_TAIL:])
    if found is None:
        return False
    return found["before"] != " " or (" " in found["label"] and found["label"] == found["label"].capitalize())


def stays_cut(claim: Claim, edited: str) -> bool:
    """Whether a caption is still cut off after an edit: it was, and it still ends as it did or trails off."""
    return claim.caption_cut and edited.rstrip().endswith((claim.caption[-20:], "…", "..."))
