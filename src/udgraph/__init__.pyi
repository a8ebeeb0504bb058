# The public API. Type checkers read this list, and `lazy_loader` imports each name on first use.

from .adapters.networkx import to_networkx as to_networkx
from .adapters.pandas import to_pandas as to_pandas
from .adapters.spacy.docs import to_spacy as to_spacy
from .adapters.stanza import enhance_stanza as enhance_stanza
from .checking.applying import apply_decisions as apply_decisions
from .checking.checker import check as check
from .checking.findings import Finding as Finding
from .compchains import compchain as compchain
from .conllu import Dependency as Dependency
from .conllu import EmptyNode as EmptyNode
from .conllu import Sentence as Sentence
from .conllu import Word as Word
from .conllu import read as read
from .conllu import write as write
from .corpus.read.corpus import extract_text as extract_text
from .corpus.read.corpus import read_documents as read_documents
from .enhancement.enhancer import enhance as enhance
from .errors import InputError as InputError
from .errors import LimitError as LimitError
from .errors import ModelError as ModelError
from .errors import UdgraphError as UdgraphError
from .errors import UdgraphWarning as UdgraphWarning
from .errors import WrongTypeError as WrongTypeError
from .evaluation.scorer import Evaluation as Evaluation
from .evaluation.scorer import evaluate as evaluate
from .framing.frames import frames as frames
from .framing.frames import iter_frames as iter_frames
from .framing.records import Argument as Argument
from .framing.records import Frame as Frame
from .models.choice import download as download
from .parse.parser import Parser as Parser
from .parse.parser import load as load
from .searching.query import Match as Match
from .searching.search import search as search
from .serve.server import run_server as run_server

__version__: str
