from .addresses import load_addresses as load_addresses
from .books import load_texts as load_texts, read_text as read_text
from .catalogue import (
    IN_COPYRIGHT as IN_COPYRIGHT,
    get_fetch_hint as get_fetch_hint,
    is_present as is_present,
    list_books as list_books,
    load_series as load_series,
)
from .counts import (
    Corpus as Corpus,
    count_new_texts as count_new_texts,
    count_words as count_words,
    filter_words as filter_words,
    passages as passages,
)
from .documents import (
    Documents as Documents,
    read_corpus as read_corpus,
    read_documents as read_documents,
)
from .function_words import FUNCTION_WORDS as FUNCTION_WORDS
from .languages import identify_languages as identify_languages
from .readers.hathitrust import PageCounts as PageCounts, read_page_counts as read_page_counts
from .readers.mallet import MalletState as MalletState
from .tokens import Tokens as Tokens, tokenize as tokenize
