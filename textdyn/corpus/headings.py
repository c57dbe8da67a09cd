"""The one list of usual column headings, as patterns that match in any case."""

import re

_TEXTS = r"""text[eo]?|tekst|body|content|review|comment|message|abstract|answer|response|post|note
    |feedback|opinion|complaint|sentence|speech|statement|quote|article|story|tweet|headline|summary
    |description|transcript|utterance|lyric|paragraph|antwort|kommentar|inhalt|réponse|commentaire
    |avis|comentario|respuesta|текст|отзыв|комментарий|ответ|мнение|сообщение|описание|评论|内容|文本"""
_NAMES = "id|doc_id|document_id|name|filename|file|title|название|document|doc"
_OTHERS = r"""nr|index|user(name)?|source|label|category|topic|subject|question|author?|speaker
    |respondent|\w*date|time|year|timestamp|zeitstempel|datum|nom|имя|автор|дата|№|(q|v|col|column)\d+"""

# In order of preference
NAME_HEADINGS = _NAMES.split("|")
# The last word decides, as in "Further comments".
TEXT_HEADING = re.compile(rf"(?ix)\s*(\w+[\ _.]){{0,2}}({_TEXTS})s?\s*")
# "No comment" may be an answer, so few words count after a space: "Review text", "User ID".
USUAL_HEADING = re.compile(
    rf"(?ix)\s*((\w+[_.])*({_TEXTS}|{_NAMES}|{_OTHERS})s?|\w+\ (text|id|name|date))\s*"
)
