"""What people call the columns of a list of claims. The names in other languages are model-written."""

from typing import Literal

Role = Literal["image", "caption", "posted", "page_url", "language"]

NAMES: dict[Role, str] = {
    "image": """
        image img picture pic photo photograph media video screenshot file filename
        file_name path image_url image_link image_path image_file photo_url picture_url
        media_url imagen imagem immagine foto fotografía archivo arquivo ficheiro fichier
        bild datei afbeelding bestand zdjęcie obraz plik resim görsel dosya gambar ảnh picha
        фото фотография изображение картинка снимок файл зображення εικόνα صورة الصورة ملف
        الملف عکس تصویر תמונה तस्वीर चित्र फोटो ছবি ภาพ 图片 圖片 照片 文件 画像 写真 ファイル 사진 이미지
    """,
    "caption": """
        caption cutline claim text post tweet description statement post_text claim_text pie
        pie_de_foto leyenda texto afirmación descripción legenda alegação afirmação
        descrição légende texte affirmation allégation didascalia testo descrizione
        bildunterschrift bildtext behauptung beschreibung bijschrift onderschrift tekst
        bewering podpis opis açıklama metin iddia keterangan teks klaim chú_thích maelezo
        подпись текст утверждение описание підпис опис λεζάντα تعليق التعليق نص النص ادعاء
        الادعاء وصف الوصف شرح متن כיתוב טקסט कैप्शन दावा विवरण ক্যাপশন คำบรรยาย 说明 說明 图注 配文
        文字 描述 キャプション 説明 本文 캡션 설명
    """,
    "posted": """
        posted posted_on posted_at date_posted post_date posting_date date day shared
        shared_on fecha fecha_de_publicación data data_de_publicação date_de_publication
        datum tarih tanggal дата дата_публикации تاريخ التاريخ تاريخ_النشر תאריך तारीख 日期 日付
        投稿日 날짜
    """,
    "page_url": """
        page_url page post_url post_link link url permalink seen_at enlace página lien seite
        ссылка страница رابط الرابط 链接 リンク 링크
    """,
    "language": "language",
}
