"""Read a close reason, clause by clause: does it claim new tests, or admit that work is left?

A clause counts by what it combines, such as a negation with a verb of work. So there are short
lists of words of each class here, and no list of whole phrases.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gembawalk.domain.base.text import shorten
from gembawalk.domain.signals.registry import QUOTE_LENGTH
from gembawalk.domain.signals.search import readable, says
from gembawalk.domain.work.items import Item

_MAX_LENGTH = 10_000
_MAX_QUOTE_LENGTH = 400
_MAX_HINT_LENGTH = 200
_MAX_LEAD_IN = 90
_MAX_PLAIN_LENGTH = 300
"""A longer close reason is a report, in which such words are mostly about other things."""
_CONTRAST = r"(?:but|(?:al)?though|however|except|apart from|other than|aside from|unfortunately)\b"
_CLAUSE_END = re.compile(rf";|\s[-\u2013\u2014]+\s|\u2014|[()]|\b(?={_CONTRAST}|so\b|because\b)")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|`[^`]* [^`]*`)(?!\w)""")
_SUBORDINATE = re.compile(
    r"\b(?:when(?:ever)?|where|if|unless|that (?:is|are|was|were|still))\b[^,]*"
)
_WORD = r"(?:[^\s,:]+ )"
_END = r"(?=\W*$|,| and )"
_NOT = r"(?:not|never|cannot|\w+n't)"
_NONE = r"(?:no|zero|0|none|nothing|neither)"

_AFTER_THE_NOUN = (
    r"(?:cases?|files?|suites?|coverage|class|module|table|expect\w+|that|which|for|to|in|of|on|at"
    r"|with\w*|and|or|so|is|was|has|now|too|also|first|i|we|around|against|next|alongside|under|per"
    r"|plus|\w+(?:ing|ed|s)|written|test_\w+)\b"
)
"""Before any other word, "test" only says what kind of thing that is, as in "a test account"."""
_TESTS = (
    rf"(?:(?<![-/.])(?:(?:\w*test|(?<!api )(?<!design )(?<!the )spec)\b(?! (?!{_AFTER_THE_NOUN})\w)"
    r"|\w*tests|specs|suites?|coverage|assertions)\b(?<!latest)"
    r"(?![-/]\w|\.\w| (?:script|target|job|step|run|command|plan|data|mode|env|user|account|config"
    r"|report|thresh|gate|badge|workflow|doc|sect|guide|strateg|result|output|time|server|path))"
    r"|(?:regression|unit|table|parametri|pytest|jest|vitest|junit|playwright|cypress|e2e)\S* "
    r"(?:case|check|scenario|row)s?\b"
    r"|(?:tests?/)?test_\w{5,}|[\w/-]{1,80}[._](?:test|spec)\.\w+|test[a-z\d]+_\w+)"
)
_TEST_NAME = re.compile(r"\b(?:(?!TestFlight)[tT]est[A-Z]\w{3,}|[A-Z]\w+Tests?)\b|#\[test\]|@Test")
_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b")
_KIND = r"(?:(?!(?:to|in|for|from|that|when|on|of|by|the|ran|run\w*|no)\b)[^\s:]+ )"
_WRITES = (
    r"(?:add(?:ed|s|ing)?|wrote|written|creat(?:ed|es)|includ\w+|exten(?:ded|ds)|expand(?:ed|s)"
    r"|updated|introduced|backfilled|ships?|shipped|landed|committed|grew|gain(?:ed|s)|rewr\w+"
    r"|adjusted|adapted|amended|strengthened|tightened|improved|increased|broadened|refreshed"
    r"|authored|supplied|provided|ported|(?:beef|fix)ed up|(?:threw|put|checked) in)"
)
_GUARDS = (
    r"(?:cover|verif(?:y|ies)|demonstrat|guard|pin|prov[ei]|lock|back|exercis|assert|reproduc|protect"
    r"|captur|catch|accompan)\w*"
)
_WRITTEN = (
    rf"(?:{_WRITES}|implemented|new) (?:the )?(?:a couple of )?{_KIND}{{0,5}}`?{_TESTS}",
    rf"{_TESTS}`?:? (?:(?:for|in|of) {_WORD}{{1,6}})?(?:(?:were|was|are|is|ha\w+|been|now|also|all) )*"
    rf"(?:{_WRITES}|(?:\d+ )?new\b|\+\d)",
    rf"{_TESTS} (?:has|have|gets?|got|gains?) {_WORD}{{0,2}}(?:new|extra|more|another)\b",
    rf"(?<=\+)\d+ {_KIND}{{0,3}}{_TESTS}",
    rf"{_TESTS} .{{0,30}}\b(?:them|which) (?:is |are )?new\b",
    rf"(?:{_WRITES}|new) {_WORD}{{0,4}}(?:case|row|check|repro\w*)s? .{{0,60}}\b(?:to"
    rf"|in) {_WORD}{{0,4}}{_TESTS}",
    rf"(?:added to|now part of) the {_KIND}?{_TESTS}|{_TESTS} now (?!pass|run|succe|work|green|compl)\w",
)
"""These say outright that tests were written, whatever else the clause says of them."""
_IMPLIED = (
    rf"(?:with|w/|plus|fresh|has|have|got) (?:the )?{_KIND}{{0,5}}`?{_TESTS}",
    rf"{_WRITES} .{{1,80}}?(?:and|\+|,) {_KIND}{{0,3}}{_TESTS}",
    rf"(?:{_GUARDS}|is|are|tested) {_WORD}{{0,4}}(?:by|in|with) (?:the )?{_KIND}{{0,4}}`?{_TESTS}",
    rf"{_TESTS}`?:? (?:(?:for|in|of) {_WORD}{{1,6}})?(?:(?:were|was|are|is|ha\w+|been|now|also|that) )*"
    rf"(?:{_GUARDS} \w|in place|done\b)",
    rf"(?:an?|its|their|two|three|four|five|\+) {_KIND}{{0,3}}{_TESTS}|^\W*tests: (?!\d|all|ok)",
    rf"(?:regression|unit|property)[- ]tested|(?<!/)tdd\b|test-first|regression {_TESTS} (?:for|in)\b",
)
_CLAIMS = "|".join((*_WRITTEN, *_IMPLIED))
_NOT_WRITTEN = (
    rf"(?:{_NONE}|{_NOT}|without|will|should|needs?|to be) (?:(?!and |with )[^\s,]+ ){{0,4}}{_TESTS}"
    rf"|{_TESTS} {_WORD}{{0,2}}(?:(?<!does ){_NOT}|already|later|will)\b"
    rf"|{_TESTS} (?:by hand|(?:to|in|into) (?:the )?(?:ci|config|workflow|pipeline))\b"
    rf"|(?:manual|live|visual|hands-on) {_WORD}?{_TESTS}|^\W*already|line coverage"
)
_ONLY_RUN = (
    r"(?:existing|current|flaky|broken|manual\w*|smoke|quick|already|same|ran"
    rf"|(?<!with a )(?<!from a )failing)\b.*{_TESTS}|{_TESTS} {_WORD}{{0,2}}(?:pass|green)"
    r"|(?:verified|checked|confirmed|validated) with (?:(?:\w+ )?(?:py)?test|the tests)\b"
    r"|test\b.*\b(?:manually|staging|production|in (?:a|the) browser|curl)\b"
)

_WORK = (
    r"(?:implement|finish|complet|wir(?:e|ing)|hook|handl|support|test|verif|cover|fix|address|enforc"
    r"|migrat|port|convert|updat|start|connect|integrat|resolv|solv|tackl|attempt|plumb|buil[dt]|ship"
    r"|honou?r)"
    r"(?:e|ed|ied|y|ped|ing)?\b|done\b|written\b|work(?:ing)?\b|ready\b|met\b|in place|functional"
)
_FAULT = (
    r"(?:fail|br[eo]ak|broke|crash|hang|leak|flak|wrong|incorrect|miss|lack|stale|slow|red\b|error"
    r"|throw|panic|ignor|drop|los[et]|rac[ey]|time[sd]? ?out|happen|occur|reproduc|possible|vulnerab"
    r"|bug|duplicat|overflow|bypass|manual|by hand|old\b|legacy|off\b|disabled|skip|no effect|5\d\d)"
)
_STAND_IN = (
    r"(?:stub(?:bed|s)?|placeholders?|hard-?(?:coded|wired)|faked?|dummy|canned|no-?op"
    r"|todos?|skeleton|scaffold\w*|commented out)\b"
)
_UNDONE = (
    r"(?:un(?:implemented|finished|done|tested|verified|handled|fixed|resolved|addressed|wired|met"
    r"|solved)|incomplete|outstanding|pending|missing|tb[dc]|to (?:do|come|follow|go))\b"
)
_LATER = (
    rf"(?:later(?:{_END}| on\b)|tomorrow|eventually|some ?day|at some point|down the (?:road|line)"
    r"|(?:an?|the|some) (?:later|future|next|another|separate|second|subsequent|follow[- ]?up) "
    r"(?:pr|pass|change|commit|ticket|task|session|sprint|iteration|release|round|phase|patch|date)"
    r"|(?:next|another) (?:sprint|week|time|day|pass|session|pr)\b|(?:an? )?follow[- ]?up|future work"
    r"|someone|somebody|whoever)"
)
_BE = r"(?:is|are|remains?|stays?|left|still|'s)(?: (?:still|only|just|currently|all|an?|as))*"
_FOR_NOW = r"(?:for (?:now|the moment|the time being)|so far|at (?:this point|the moment|present))"
_SOME = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten)"
_DOES = r"(?:works|handles|supports|covers|did)\b"
_HARMLESS = (
    r"(?:need|requir|necess|chang|affect|alter|regress|repro|block|appl|depend|just|only"
    r"|an? (?:bug|issue))"
)
_PLAIN = (
    # Work is denied.
    rf"(?:{_NOT}|{_NONE}) .{{0,60}}\byet\b(?! another)|yet to\b",
    rf"(?:(?:is|are|has|have|still) not|(?:is|are|has|have)n't|^\W*not) (?:been |\w+ly )*(?:{_WORK})",
    rf"not (?:\w+ly )?(?:implemented|done|finished|wired|started|addressed|tested)"
    rf"(?:{_END}|:| up)",
    rf"(?:did|have|could)(?: not|n't) (?:\w+ly )?(?:{_WORK}|g[eo]t(?: a?round)? to"
    rf"|g[eo]t .* (?:to )?(?:work|pass|runn)|manage|figure|ha\w+ (?:the )?time)",
    rf"(?:unable|{_NOT} able|never got(?: a?round)?) to (?!repro)",
    r"(?:out of|no|enough|had) (?:time|budget|context)(?: for| to|\W*$|,| before)|gave up",
    # It is said to be left, or a fault to last.
    rf"{_BE} {_UNDONE}(?:{_END}| (?:for|on|in|until)\b)|{_BE} {_STAND_IN}|tbd\b|todo:|^\W*wip\b|\[ \] \w",
    rf"{_BE} (?:wip|(?:work[- ])?in[- ]progress|under ?way|in the works|ongoing){_END}",
    rf"(?:still|remains?|continues? to) (?:\w+ly |be |an? |sometimes )?(?:{_FAULT}|{_NOT}\b"
    rf"|{_UNDONE}|open\W*$|unsupported)",
    r"still (?:needs?|needed|required?|ha(?:s|ve) (?:to|no)\b|to\b|owe)|needs? (?:\w+ )?more work",
    rf"remains?{_END}|(?:remains?|remaining|left) (?:to (?:be|do)|work)\b|(?:remaining|outstanding):",
    r"(?:what(?:'s| is)? (?:left|remains|missing)|(?:tests?|build|ci) (?:is|are) (?:failing|red|broken))",
    # It is put off.
    rf"(?:will|'ll|can|should|needs?|left|leav\w+|sav\w+|com\w+|push\w+|mov\w+"
    rf"|wait\w*) .{{0,70}}\b{_LATER}",
    rf"(?:deferred|postponed|punted|parked|shelved|descoped)(?:{_END}| (?:to|for|until|on|the)\b)",
    rf"(?:left|leaving) {_WORD}{{0,6}}(?:out\b(?! of)|{_UNDONE}|as (?:an? )?{_STAND_IN})|left an? todo",
    rf"(?:{_STAND_IN}|only|skip|disabled|left|leav|clos|enough|ignor).{{0,70}}{_FOR_NOW}",
    r"(?:come|circle|get) back to|revisit|closing (?:\w+ )?(?:anyway|to unblock(?! child)|regardless)",
    # Only a part is done.
    rf"(?:partial(?:ly)?|partly|mostly|half|nearly|almost|largely)[ -](?:{_WORK}|there|works"
    rf"|implementation)",
    rf"^\W*(?:partial|incomplete|unfinished)(?:{_END}|:)|stop-?gap|band-?aid|first (?:pass"
    rf"|cut)(?:{_END}| only| at)",
    r"(?:temporary|interim|short-term) (?:fix|hack|workaround|solution)|happy[- ]path only"
    r"|only .{0,20}happy",
    rf"^(?:except|apart from|other than|but not)\b.*\b(?:{_UNDONE}|{_FAULT})",
)
_HINTS = (
    # A contrast, or an exception.
    rf"^{_CONTRAST}.*\b(?:{_NOT}\b|{_NONE}\b|only|still|empty|{_FAULT}|{_STAND_IN}|{_UNDONE})",
    r"^(?:except(?! (?:branch|clause|block))|apart from|other than|aside from)|minus the",
    # A denial of work. Any other denial mostly explains how something behaves.
    rf"(?:do|does|can|may|might)(?: ?not|n?'t) (?:{_WORK})|{_NOT}(?: there| in)?\W*$",
    rf"(?:(?:^\W*|i |we |and )(?:did|could)|ha(?:s|ve))(?: not|n't) (?!(?:been |\w+ly )*(?:{_HARMLESS}"
    rf"|\S*approve|have to))|(?:i|we) (?:never|do(?: not"
    rf"|n't) know)|(?:did|could)(?: not|n't) (?:make|find)",
    rf"^\W*(?:\S+ ){{1,3}}not (?:{_WORK})|not (?:\w+[ -])?ready|^\W*not (?:all|every)"
    r"|nothing (?:reads|calls|uses|consumes)|never (?:called|used|read)\b",
    rf"(?:was|were)(?: not|n't) (?:\w+ly )?(?:{_WORK})|(?:done|works|in),? no (?!\w* ?{_HARMLESS})",
    # What is yet to happen, or has to.
    r"(?:i|we)(?: will|'ll)\b|had to (?:disable|skip|stub)|would (?:need|require|take)\b"
    r"|needs? (?:an? |some )?(?:manual|more|further|another)\b|(?:needs?|ha(?:s|ve)) to be \w+ed\b",
    rf"{_FOR_NOW}|(?:for|in|as|to|until) {_LATER}|follow[- ]?up (?:is )?(?:need|requir)|some(?:one|body)",
    r"needs? (?:\w+ing\b|polish|work|attention|a proper)|(?:more|further) work|could use"
    r"|should (?:also|be \w+ too)"
    r"|(?:is|are|comes?) next\W*$|(?:disabled|mock\w*|fake|off|only) (?:\w+ )?until|^\W*todo (?!comment)",
    r"in the meantime|temporarily|more to do|next steps?\b|(?<!-)blocked (?:on|by)|waiting (?:on|for)",
    # What lasts.
    r"still (?!(?:\w+ly )?(?:\w+ed\b|had\b|use[sd]? (?!an? |the old)|pass|work|green|correct|valid|support"
    r"|accept|hold|appl|succe|load|compil|parse|build|run))",
    r"(?:is|are) (?:\w+ly |now )?(?:broken|buggy|flaky|wrong|left|rough|an? open)\b(?! (?:up|out"
    r"|into|down|alone|as (?!an? )|un|in))"
    r"|(?:fails|breaks|crashes|hangs) (?:in|on) (?:ci|windows|linux|mac|prod)|still working"
    r"|remains an? (?:open|\w*problem)"
    r"|with (?:\w+ )?caveats?|caveats?:|loose ends?|rough edges?|best[- ]effort fix"
    r"|instead of (?:\w+ly )?(?:fix|solv|implement)",
    rf"(?<!on ){_UNDONE}\W*$|^\W*known (?:issue|gap|bug|lim|fail)|the same (?:bug|problem|issue)",
    r"root cause .{0,30}(?:unknown|unclear)|no idea|out of scope|than (?:i )?(?:expected|thought)",
    # A part.
    rf"the (?:rest|remainder|others?|remaining) {_WORD}{{0,5}}(?:can|keeps?|is|are)\b",
    rf"only .{{0,50}}\b(?:(?:is|are|was|were|got) (?:{_WORK})|made it)"
    rf"|(?<!-)only (?:{_WORK}|{_DOES})",
    rf"(?:{_WORK}|{_DOES}) (?:.{{0,40}} only(?:\W*$|,)|only (?!\w+ed\b))",
    rf"(?:most|some|half|part) of the .{{0,40}}\b(?:{_WORK})|^\W*most\b",
    rf"^\W*(?:basic|initial|minimal|rough) {_WORD}{{0,2}}(?:version|implementation|support|pass|cut"
    r"|draft|attempt|work|sketch|prototype|skeleton|scaffold\w*)\b",
    r"(?:the (?:easy|simple|first)|^\W*first) (?:half|part|case|two|stage)\b|groundwork|sketched"
    r"|only part(?:ial)?ly"
    r"|\d\d?% (?:done|complete)|stopped (?:there|short|before)|what i (?:have|could)"
    r"|(?:returns?|responds?) 501",
    # Something left out, or put in the place of the work.
    r"^\W*(?:i |we )?(?:skipp(?:ed|ing)|omitted|disabled|stubbed|hard-?coded)\b(?! .*\b(?:unused|dead))",
    r"(?:^\W*|i |we |had to )(?:left|leave) |(?:hold|held|put)\w* off\b|punt|set aside|lack of time"
    r"|too (?:hard|involved)",
    r"(?:was|were|got) (?:cut|skipped|omitted|missed)(?:\W*$| and )|worked around|papers? over"
    r"|masks the|hack\b",
    rf"(?:returns?|uses?|shows?|to an?) {_WORD}{{0,2}}(?:placeholder|hard-?coded|dummy|canned|stub|fake)",
)
_FALLS_SHORT = (
    rf"{_NOT} (?:happen|work)"
    r"|(?:does|do|did|has) nothing"
    r"|(?:is|are|looks?|seems?|comes? out) (?:\w+ly )?(?:wrong|empty|slow|planned)"
    r"|(?:it|that|this|and) (?:fails|errors|crashes|chokes|hangs|leaks|breaks|ignores it)|errors out"
    r"|(?:bug|warning|problem|issue|error|crash|flake|race|work)s? (?:persist|remain)"
    r"|remaining (?:piece|part|bit|step|item)|todos"
    r"|known (?:crash|prob)"
    r"|good enough|for the most part|most of the way|falls? short|(?:first|rough|a) draft\b|symptom"
    r"|minus \w|^\W*started"
    r"|(?:i|this|it) only|i'm leaving|backed (?:\w+ ){0,2}out|ran into|will need"
    r"|(?:ticket|spec) (?:also )?ask"
)
"""In a long report these are part of the story. In a few words, they are what the writer chose to say."""
_TELLS_OF_THE_MEND = (
    r"instead|^\W*(?:fix|remov|replac|resolv|delet|dropp|prevent|avoid|handl|reject)"
)
_A_COUNT = re.compile(
    rf"\b({_SOME})(?: (?:out )?of (?:the )?|/(?=\d+ (?:\w+ )?(?:done|(?!pass)\w+ed\b)))({_SOME})\b"
)
_NOT_ABOUT_WHAT_IS_LEFT = (
    rf"(?:was|were|had|previously|used to|originally) (?:still|not|only|never)\b(?! (?:able|done|finished))"
    rf"|(?:is|was) the only|any ?more|previously|no longer|pre-?existing|unrelated|by design"
    rf"|as (?:before|intended|designed|expected)|no (?:consumer|caller|user)s? yet"
    rf"|{_NOT} (?:\w+ )?need|{_NONE} need|{_NONE} (?:(?!yet)\S+ ){{0,7}}(?:remain|left|outstanding"
    rf"|pending|still|follow|missing|needed)"
    r"|^\W*(?:(?:removed?|replaced?|deleted?|fix(?:ed|es)?) .*(?:that|which|where)|root cause:)\b"
)
_HAS_A_TICKET = r"(?:tracked|filed|split|moved) (?:\w+ ){0,3}(?:separately|issue|ticket|bead|task)"
_IS_A_STUDY = (
    r"^\W*(?:decid|decision|audit|research|investigat|evaluat|assess|spike|adr|rfc|review"
    r"|read |triage)"
)
_DECLINED = (
    r"^\W*(?:(?:decided|chose) (?:not|against)|(?:will |wo)(?:not|n't)|not (?:repro|prior|going))"
)


class Admission(NamedTuple):
    quote: str
    is_plain: bool
    """It says outright that work is left. Otherwise it only has the form of a reservation."""


def _sentences(item: Item) -> list[str]:
    text = readable(item.close_reason[:_MAX_LENGTH]).replace("\u2019", "'")
    return [each.strip() for each in re.split(r"(?<=[.!?])\s+|\n", text) if each.strip()]


def _clauses(sentence: str) -> Iterator[str]:
    """In lower case. What the sentence only quotes or supposes is left out."""
    text = _CONSTANT.sub("it", _QUOTED.sub("it", sentence))
    text = _TEST_NAME.sub("test_by_name", text).lower()
    return (_SUBORDINATE.sub("", each).strip() for each in _CLAUSE_END.split(text))


def _quote(sentence: str, pattern: str = "") -> str:
    """A long sentence is quoted from shortly before `pattern`, so that a cut spares those words."""
    found = re.search(rf"(?<!\w)(?:{pattern})", sentence.lower())
    if found and found.start() > _MAX_LEAD_IN and len(sentence) > QUOTE_LENGTH:
        sentence = sentence[found.start() - _MAX_LEAD_IN :].split(" ", 1)[-1]
    return shorten(re.sub(r"^(?:[-*#]+|\d+[.)])\s+", "", sentence), _MAX_QUOTE_LENGTH)


def claim_of_tests(item: Item) -> str | None:
    """The sentence that says that tests were written."""
    for sentence in () if _is_a_study(item) else _sentences(item):
        clauses = _clauses(sentence.replace("(new", "new"))
        if any(map(_claims_tests, clauses)):
            return _quote(sentence, _CLAIMS)
    return None


def _is_a_study(item: Item) -> bool:
    """Its close reason tells of what it found, and not of what it did."""
    is_building = item.type in ("bug", "feature")
    return item.type == "decision" or (not is_building and says(item.title, _IS_A_STUDY))


def _claims_tests(clause: str) -> bool:
    if not says(clause, _CLAIMS) or says(clause, _NOT_WRITTEN):
        return False
    return says(clause, "|".join(_WRITTEN)) or not says(clause, _ONLY_RUN)


def admission(item: Item) -> Admission | None:
    """The sentence that most plainly says that work is left.

    What has a ticket of its own is not lost, and what a study finds undone is not its own work.
    """
    if _is_a_study(item) or says(item.close_reason, _DECLINED):
        return None
    prefix = re.escape((item.id.rpartition("-")[0] or item.id).lower())
    names_a_ticket = rf"(?!{re.escape(item.id.lower())}\b(?!\.\d))(?:{prefix}|bead)-\w|(?<!pr )#\d"
    sentences, hinted = _sentences(item), None
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False):
        if says(sentence, names_a_ticket) or says(f"{sentence} {following}", _HAS_A_TICKET):
            continue
        clauses = [each for each in _clauses(sentence) if _may_tell_what_is_left(each)]
        if any(says(each, "|".join(_PLAIN)) for each in clauses):
            was_planned = says(sentence, "deferred") and says(item.prose, "defer")
            is_plain = not was_planned and len(item.close_reason) <= _MAX_PLAIN_LENGTH
            return Admission(_quote(sentence, "|".join(_PLAIN)), is_plain)
        # A long sentence, or one about what holds now, tells the story of the work.
        brief = [
            c
            for c in clauses
            if len(sentence) < _MAX_HINT_LENGTH
            and not says(c, r"(?<!for )now\b|^because|^so (?:that|it)")
        ]
        if not hinted and any(_is_a_hint(each, item) for each in brief):
            hinted = Admission(_quote(sentence, "|".join(_HINTS)), is_plain=False)
    return hinted


def _may_tell_what_is_left(clause: str) -> bool:
    is_headed_so = clause.startswith(("remaining:", "outstanding:", "todo:"))
    return is_headed_so or not says(clause, _NOT_ABOUT_WHAT_IS_LEFT)


def _is_a_hint(clause: str, item: Item) -> bool:
    is_a_part = any(part != whole for part, whole in _A_COUNT.findall(clause))
    is_terse = len(item.close_reason) < _MAX_HINT_LENGTH and not says(clause, _TELLS_OF_THE_MEND)
    return is_a_part or says(clause, "|".join((*_HINTS, _FALLS_SHORT) if is_terse else _HINTS))
