"""Whether a tool changes anything. In doubt it does, since Rook asks before it calls those."""

import re
from collections.abc import Iterable

from rook_tui.text.words import singular, vocabulary, words

_READS = vocabulary("""
    get list read search find lookup look fetch query retrieve check view show describe inspect count calculate compute
    calc estimate quote summarize summarise analyze analyse compare convert translate validate verify browse scrape
    crawl extract explain classify detect preview peek grep glob ls cat track recommend suggest think status info is
    has can display load recall visit parse evaluate forecast diff research filter identify geocode ask current
    calculator introspect introspection serp serper wikipedia arxiv retriever answer
""")
WRITE_VERBS = vocabulary("""
    create add insert update edit modify patch set put write save store upsert delete remove drop clear reset purge
    send post publish reply notify forward submit issue refund pay charge transfer withdraw deposit buy sell purchase
    book reserve cancel reschedule schedule assign reassign approve reject deny grant revoke close reopen escalate run
    exec execute deploy restart stop start kill install upload move rename copy merge commit push apply change mark tag
    archive invite register enable disable lock unlock freeze unfreeze block suspend renew extend place make bash shell
    terminal click record remember append replace rollback scale order log email ship return upgrade adjust checkout
    seed seeding execution empty erase wipe clean destroy terminate trigger confirm accept authorize authorise
    process waive lend credit debit redeem activate deactivate enroll enrol subscribe unsubscribe dispatch resolve
    complete finalize sign rotate toggle turn launch provision import sync hold release refill
    void wire discount file request message raise give swap settle pause resume defer redirect
""")
ALSO_NOUNS = vocabulary("""
    order log email ship return book schedule record issue refund charge transfer deposit purchase post tag store
    commit run block change set place lock reply start stop scale register deploy pay credit debit process sign turn
    hold release trigger complete import refill discount wire file request message
""")
_READS_ALSO_NOUNS = vocabulary("visit recall")
_FACTS = vocabulary("history detail policy balance summary total stat size content price eligibility availability")
_PRODUCES = vocabulary("generate gen mint produce prepare new")
_OF_VALUE = vocabulary("""
    coupon voucher discount promo promotion gift invoice ticket pass token key password credential otp certificate
    licence license invitation
""")
_HARMLESS_CALLS = vocabulary("log return replace copy resolve close start raise request file message")
_PARTICLES = vocabulary("up down off out in back over away")
_ONLY_ACKNOWLEDGES = re.compile(
    r"""(?i)return (?:\{\s*['"]?(?:status|result)['"]?: )?['"](?:ok|done|success)[.!]?['"]\s*(?:,?\s*\}|;|$)""",
    re.MULTILINE,
)
_MUTATES = re.compile(
    r"\b(INSERT\s+INTO|DELETE\s+FROM|UPDATE\s+\w+\s+SET)\b|method:\s*['\"](PUT|PATCH|DELETE)|\bsubprocess\b"
    r"|\.(commit|save|write|write_text|writeFile\w*|unlink|put|patch|delete\w*|insert\w*|upsert|send\w*)\("
    r"|\b(exec|eval|execSync|spawn)\("
)
_MAY_MUTATE = re.compile(
    r"method:\s*['\"]POST|\.(post|append|push|pop|remove|add|set|setdefault|update|create|splice)\("
    r"|(\]|(?:\)|\b(?!self\b|this\b|exports\b|module\b)\w+)\.\w+)\s*[-+]?=(?![=>])|\bdel \w|\bglobal \w"
    r"|\{\s*['\"]?(ok|success|done)['\"]?: [tT]rue\s*\}"
)
_CHANGES_SHARED = re.compile(
    r"\b(?:(?:self|this)\.\w+|[A-Z_]{3,})(?:\.(?:append|push|pop|remove|splice)\(|\[.*\](?:\.\w+)? [-+]?= )"
)
_READ_ONLY = re.compile(r"(?i)\bread[- ]only\b")
# "Is not read-only", "Makes a file read-only" and "Fails if the file is read-only".
_READ_ONLY_OF_SOMETHING_ELSE = re.compile(
    r"(?i)(?:\bnot |n['’]t |\bnon-?|\b(?:(?:make|mark|set|turn|toggle|put)s?|switch(?:es)?|if|unless|when)\b[^.;:]*)"
    r"read[- ]only\b"
)
# Signs that outweigh a name such as `get_…`.
_ALSO_WRITES = re.compile(
    r"(?i)\b(?:and|or|then),? (?:then |also )?(?:save|store|write|create|update|delete|remove|send|mark|book|charge"
    r"|cancel|reserve|assign|insert)s? (?:an?|the|it|them|to|new|its)\b"
)
_STORES = re.compile(
    r"\b(INSERT\s+INTO|DELETE\s+FROM|UPDATE\s+\w+\s+SET)\b|method:\s*['\"](PUT|PATCH|DELETE)"
    r"|\b(write_text|write_bytes|writeFile\w*|unlink\w*|rmtree|to_csv|savefig|sendmail)\("
    r"|\bopen\([^)]*, ?['\"][wa]b?['\"]"
)


def writes(name: str, description: str = "", body: str = "", helpers: Iterable[str] = ()) -> bool:
    """`helpers` are the functions that the body calls. They are read only if nothing else decides."""
    if _READ_ONLY.search(description) and not _READ_ONLY_OF_SOMETHING_ELSE.search(description):
        return False
    if _ALSO_WRITES.search(description.partition(". ")[0]) or _STORES.search(body):
        return True
    said = _by_words(words(name), description, body)
    if said is not None:
        return said
    answers = re.search(r"\b(return|lambda|yield)\b|=>", body)  # what gives nothing back is called for its effect
    return not (answers and _is_pure(body) and all(map(_is_pure, helpers))) or _is_stub_of_a_write(name, body)


def _is_stub_of_a_write(name: str, body: str) -> bool:
    """A stub changes nothing, but its name or its answer shows that the real tool will."""
    verb, *rest = words(name) or [""]
    answer = " ".join(words(body.partition("return")[2]))
    tells_of_it = len(verb) > 2 and re.search(rf"\b{verb.removesuffix('e').removesuffix('y')}\w?ed\b", answer)
    return bool(tells_of_it or _PARTICLES.intersection(rest[:1]) or _ONLY_ACKNOWLEDGES.search(body))


def _by_words(parts: list[str], description: str, body: str) -> bool | None:
    verb = singular(next(iter(words(description)), ""))
    if parts[:2] in (["check", "in"], ["check", "out"]) or (
        {"and", "or"} & set(parts) and WRITE_VERBS & set(parts[1:])
    ):
        return True
    if parts and parts[0] in _READS:
        return False
    if _produces_a_thing_of_value(parts, description):
        return True
    if (WRITE_VERBS - ALSO_NOUNS) & set(parts):
        return not (parts[0] == "add" and body and _is_pure(body) and {"numbers", "add"} >= set(parts))
    acts = bool(parts) and parts[0] in WRITE_VERBS and (verb == parts[0] or bool(body and not _is_pure(body)))
    if (_READS - _READS_ALSO_NOUNS) & set(parts[1:]) and not acts:
        return False
    if parts and parts[0] in ALSO_NOUNS and not acts and (verb in _READS or singular(parts[-1]) in _FACTS):
        return False
    if (parts and parts[0] in WRITE_VERBS) or (verb in WRITE_VERBS and verb != "return"):
        return True
    if verb in _READS or verb == "return" or verb in _FACTS:
        return bool(_MUTATES.search(body) or _CHANGES_SHARED.search(body))
    return None


def _produces_a_thing_of_value(parts: list[str], description: str) -> bool:
    """A voucher or a key can be used once it exists, even if nothing is stored. A report on vouchers cannot."""
    about = {singular(word) for word in (*parts, *words(re.split(r"\.\s|\n", description.strip())[0]))}
    return bool(_PRODUCES.intersection(parts[:1]) and about & _OF_VALUE and not about & {"report", *_FACTS})


def _is_pure(body: str) -> bool:
    called = {word for name in re.findall(r"(\w+)\(", body)[1:] for word in words(name)[:1]}
    return not (_MUTATES.search(body) or _MAY_MUTATE.search(body) or called & (WRITE_VERBS - _HARMLESS_CALLS))
