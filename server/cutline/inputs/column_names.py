"""What people call the columns of a list. The names in other languages are model-written."""

import re
import unicodedata
from typing import Literal

from cutline.inputs.cells import plain_name

Role = Literal["image", "caption", "posted", "page_url", "language"]

LONGEST_NAME = 60

_SYNONYMS = {
    "image": """
        image img picture pic photo photograph media video screenshot file filename
        file_name path image_url image_link image_path image_file photo_url picture_url
        media_url imagen imagem immagine foto fotografía archivo arquivo ficheiro fichier
        bild datei afbeelding bestand zdjęcie obraz plik resim görsel dosya gambar ảnh picha
        фото фотография изображение картинка снимок файл зображення εικόνα صورة الصورة ملف
        الملف عکس تصویر תמונה तस्वीर चित्र फोटो ছবি ภาพ 图片 圖片 照片 文件 画像 写真 ファイル 사진 이미지
    """,
    "caption": """
        caption cutline pie pie_de_foto leyenda legenda légende didascalia bildunterschrift
        bildtext bijschrift onderschrift podpis açıklama keterangan chú_thích подпись підпис
        λεζάντα تعليق التعليق شرح כיתוב कैप्शन ক্যাপশন คำบรรยาย 说明 說明 图注 キャプション 캡션
    """,
    "description": """
        description descripción descrição descrizione beschreibung opis maelezo описание опис
        وصف الوصف विवरण 描述 説明 설명
    """,
    "claim": """
        claim text post tweet message statement post_text claim_text texto afirmación alegação
        afirmação texte affirmation allégation testo behauptung tekst bewering metin iddia teks
        klaim текст пост утверждение نص النص منشور المنشور ادعاء الادعاء متن טקסט दावा 配文 文字 本文
    """,
    "true": """
        true real actual correct corrected original originale source agency our verdadero verdadera
        verdadeiro verdadeira vrai vraie оригинальная исходная настоящая الأصلي
    """,
    "date": """
        date fecha fecha_de_publicación data data_de_publicação date_de_publication datum tarih
        tanggal дата дата_публикации تاريخ التاريخ تاريخ_النشر תאריך तारीख 日期 日付 날짜
    """,
    "posted": "posted posted_on posted_at date_posted post_date posting_date day shared shared_on 投稿日",
    "link": "link url permalink enlace lien ссылка رابط الرابط 链接 リンク 링크",
    "page": "page_url page post_url post_link seen_at página seite страница",
    "language": "language",
}


def folded(name: str) -> str:
    """A column's plain name without accents, and with `postDate` as two words."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return plain_name(
        "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    )


_MEANINGS = {folded(name): meaning for meaning, names in _SYNONYMS.items() for name in names.split()}

NAMES: dict[Role, set[str]] = {
    "image": {"image"},
    "caption": {"caption", "description", "claim"},
    "posted": {"date", "posted"},
    "page_url": {"link", "page"},
    "language": {"language"},
}
"""The meanings that a name may have, for each part of a claim."""


def meaning_of(name: str) -> str:
    """The English word that a whole name stands for, or nothing."""
    name = folded(name)
    return _MEANINGS.get(name) or _MEANINGS.get(name.removesuffix("s"), "")


def meanings_in(name: str) -> set[str]:
    """The English words that a name's own words stand for."""
    return {_MEANINGS[word] for word in folded(name).split("_") if word in _MEANINGS}
