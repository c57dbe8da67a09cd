from .analysis import TopicAnalysis as TopicAnalysis, analyse_topics as analyse_topics
from .cells import cell_tables as cell_tables, cell_test as cell_test, cell_tests as cell_tests
from .checking import TopicCheck as TopicCheck, check_topics as check_topics
from .criteria import coherence as coherence, hold_out as hold_out, usual_criteria as usual_criteria
from .diagnostics.repair import repair_topics as repair_topics
from .generator import draw_corpus as draw_corpus, draw_documents as draw_documents
from .interop.imported import import_model as import_model
from .lda import fit_lda as fit_lda, refine as refine
from .model import TopicModel as TopicModel, load_model as load_model
from .pearson import document_tests as document_tests, word_tests as word_tests
from .permutation import kl_tests as kl_tests
from .plsa import Plsa as Plsa, fit_plsa as fit_plsa
from .selection import TopicChoice as TopicChoice, choose_topics as choose_topics
from .splitting import find_halves as find_halves
from .two_stage import two_stage_tests as two_stage_tests, zipf_test as zipf_test
