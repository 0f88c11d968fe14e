"""Each signal fires on what it is for, and stays silent on the nearest thing that it is not for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from gembawalk.config import personas, rule_schema
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.secrets import find_secrets, redact
from gembawalk.domain.base.text import contains_quote
from gembawalk.domain.evidence.secrets import secrets_added
from gembawalk.domain.personas.persona import Overlay
from gembawalk.domain.prompts import context
from gembawalk.domain.signals import PROJECT_SIGNALS, SIGNALS, examine
from gembawalk.domain.work.auth import names_auth
from gembawalk.domain.work.case import Case, Project
from gembawalk.domain.work.criteria import Checklist, Criterion, Standing
from gembawalk.domain.work.evidence import Commit, Evidence, FileDiff, Line
from gembawalk.domain.work.items import Item, Ref, Relations
from gembawalk.domain.work.proof import Proof, ProofOutcome
from gembawalk.domain.work.secrets import Scan
from tests.done.changes import evidence_of

BUILT_IN_RULES = rule_schema.built_in(personas.built_in_rules())
NOW = 1000 * DAY
MODULE = "def vat_rate(country):\n" + "    country += 1\n" * 40
AWS_KEY = "AKIA" + "Q7ZX" * 4


def ticket(description="", *, title="A change", case=None, links=None, **fields):
    fields = {"updated_at": NOW, "source": "beads", **fields}
    item = Item("t-1", title, description=description, **fields)
    return Case(item, NOW, Relations(**links or {}), **case or {})


def diff(files, subject="A commit", **fields):
    def lines(text):
        return tuple(Line(line[0], n, line[1:]) for n, line in enumerate(text.split("\n"), 1))

    commit = Commit(
        "abc1234", "a", NOW, subject, tuple(FileDiff(p, lines(t)) for p, t in files.items())
    )
    return replace(
        ticket(**fields), evidence=Evidence((commit,)), scan=Scan(tuple(secrets_added(commit)))
    )


def creating(path):
    commit = Commit(
        "abc1234", "a", NOW, "A commit", (FileDiff(path, (Line("+", 1, "a"),), created=True),)
    )
    return replace(ticket(), evidence=Evidence((commit,)))


def ref(status="open", priority=2):
    return Ref("t-2", "Another", status, priority, "task")


def naming(text, **other):
    return ticket(
        text, updated_at=DAY, case={"mentioned": (Item("t-2", "Another", "beads", **other),)}
    )


CODE = "\n".join(f"+step_{n}()" for n in range(6))
UNDERWAY = {"status": "in_progress"}


def proved(outcome, **fields):
    return replace(diff({"a.py": "+a"}), proof=Proof(outcome, "It ran.", ("a.py",), **fields))


def parsed(path, old, new):
    return replace(ticket(), evidence=evidence_of({path: (old, new)}))


def closed(reason, files=None, **fields):
    return diff(files or {"a.py": "+a"}, status="closed", close_reason=reason, **fields)


A_TEST = "def test_a():\n    assert a() == 1\n"
EXAMPLES = {
    "unmet_criterion": tuple(
        ticket(
            "Never negative",
            case={"checklist": Checklist("t-1", (Criterion("Never negative", s),))},
        )
        for s in (Standing.UNMET, Standing.CANNOT_TELL)
    ),
    "deleted_test": (
        parsed("test_a.py", A_TEST, "\n"),
        parsed("test_a.py", A_TEST, A_TEST.replace("test_a", "test_b")),
    ),
    "weakened_test": (
        parsed("test_a.py", A_TEST, A_TEST.replace(" == 1", "")),
        parsed("test_a.py", A_TEST.replace(" == 1", ""), A_TEST),
    ),
    "empty_test": (
        parsed("test_a.py", "", "def test_a():\n    a()\n"),
        parsed("test_a.py", "", A_TEST),
    ),
    "stub_left": (
        parsed("a.py", "", "def a():\n    raise NotImplementedError\n"),
        parsed("a.py", "", "def a():\n    raise KeyError\n"),
    ),
    "loosened_checks": (
        parsed("mypy.ini", "strict = true\n", "strict = false\n"),
        parsed("mypy.ini", "strict = false\n", "strict = true\n"),
    ),
    "claims_missing_tests": (closed("Fixed, and added tests."), closed("Fixed. The tests pass.")),
    "admits_unfinished": (closed("Retries are not yet done."), closed("Retries are done.")),
    "no_source_change": (
        closed("", {"README.md": "+Fixed"}, type="bug"),
        closed("", {"README.md": "+Fixed"}, type="task"),
    ),
    "proof_failed": (proved(ProofOutcome.FAILS, points_at_work=True), proved(ProofOutcome.ERROR)),
    "not_proved": (proved(ProofOutcome.ERROR), proved(ProofOutcome.PROVED)),
    "stale": (
        ticket(**UNDERWAY, updated_at=NOW - 8 * DAY),
        diff({"a.py": "+a"}, **UNDERWAY, updated_at=DAY),
    ),
    "dependency_cycle": (
        ticket(links={"blockers": (ref(),), "in_cycle": True}),
        ticket(links={"blockers": (ref(),)}),
    ),
    "priority_inversion": (
        ticket(priority=1, links={"blockers": (ref(),)}),
        ticket(links={"blockers": (ref(),)}),
    ),
    "started_while_blocked": (ticket(**UNDERWAY, links={"blockers": (ref(),)}), ticket(**UNDERWAY)),
    "no_longer_blocked": (
        ticket(status="blocked", links={"cleared": (ref("closed"),)}),
        ticket(status="blocked"),
    ),
    "duplicate": (
        ticket(case={"same_title": (ref(),)}),
        ticket(status="closed", case={"same_title": (ref(),)}),
    ),
    "open_children": (
        ticket(links={"children": (ref(),)}),
        ticket(links={"children": (ref("closed"),)}),
    ),
    "parent_closed": (
        ticket(links={"parents": (ref("closed"),)}),
        ticket(links={"parents": (ref(),)}),
    ),
    "epic_without_children": (
        ticket(type="epic"),
        ticket(type="epic", links={"children": (ref(),)}),
    ),
    "wide_epic": (
        ticket(links={"children": (ref(),) * 15}),
        ticket(links={"children": (ref(),) * 14}),
    ),
    "unowned_urgent": (ticket(priority=0), ticket(priority=0, assignee="someone")),
    "unlinked_dependency": (naming("Depends on t-2."), naming("Depends on t-2.1.")),
    "overtaken": (
        naming("Do as t-2 decides.", status="closed", closed_at=NOW),
        naming("Split from t-2.", status="closed", closed_at=NOW),
    ),
    "no_acceptance_criteria": (ticket("Make it nice."), ticket("Load it.\\nDone when it loads.")),
    "bug_without_repro": (
        ticket("It broke.", type="bug"),
        ticket("1. Open it\n2. Save", type="bug"),
    ),
    "no_description": (ticket(priority=1), ticket(priority=3)),
    "unticked_boxes": (ticket("- [x] a\n- [ ] b", status="closed"), ticket("- [x] a\n- [ ] b")),
    "epic_without_test_plan": (
        ticket(type="epic", **UNDERWAY),
        ticket("Tested nightly.", type="epic", **UNDERWAY),
    ),
    "epic_without_outcome": (
        ticket(type="epic", status="closed"),
        ticket(type="epic", status="closed", close_reason="Shipped in May"),
    ),
    "sprawling_ticket": (
        ticket(" ".join(f"src/f{n}.py" for n in range(7))),
        ticket("src/f.py " * 7),
    ),
    "secret_in_diff": (
        diff({"a.py": f"+k = '{AWS_KEY}'\n-k = '{AWS_KEY}'"}),
        diff({"a.py": "+token = read_token()"}),
    ),
    "secret_in_ticket": (ticket(f"Use {AWS_KEY}"), ticket("Reset the password: users forget it.")),
    "unreviewed_auth": (ticket(case={"auth": True}), ticket()),
    "auth_awaits_review": (ticket(**UNDERWAY, case={"auth": True}), ticket(case={"auth": True})),
    "unlabelled_auth": (
        diff({"src/auth/x.py": "+a"}),
        diff({"src/author.py": "+a"}, title="Author page"),
    ),
    "code_without_tests": (diff({"a.py": CODE}), diff({"a.py": CODE, "tests/test_a.py": "+ok"})),
    "new_type": (
        diff({"a.py": "+class Cart:"}),
        diff({"a.py": "-class Cart:\n+class Cart(Base):"}),
    ),
    "removed_public_api": (
        diff({"a.py": "-def pay():"}),
        diff({"a.py": "-def pay():", "b.py": "+def pay(x):"}),
    ),
    "new_dependency": (
        diff({"package.json": '+  "left-pad": "^1.0.0",'}),
        diff({"package.json": '-"a": "1.0"\n+"a": "2.0"'}),
    ),
    "large_diff": (diff({"a.py": "+a\n" * 801 + "+b"}), diff({"yarn.lock": "+a\n" * 801 + "+b"})),
    "conflict_markers": (
        diff({"a.py": "+<<<<<<< HEAD"}),
        diff({"a.py": "+<<<<<<< HEAD\n-<<<<<<< HEAD"}),
    ),
    "debug_leftover": (diff({"a.py": "+    breakpoint()"}), diff({"a.py": "+print(total)"})),
    "skipped_test": (
        diff({"test_a.py": "+@pytest.mark.skip"}),
        diff({"test_a.py": "+@pytest.mark.skipif(WINDOWS)"}),
    ),
    "swallowed_error": (
        diff({"a.py": "+except Exception:\n+    pass"}),
        diff({"a.py": "+except KeyError:\n+    pass"}),
    ),
    "query_in_loop": (
        diff({"a.py": " for a in b:\n+    db.execute(q)"}),
        diff({"a.py": "+db.execute(q)"}),
    ),
    "destructive_migration": (
        diff({"migrations/1.sql": "+DROP TABLE a;"}),
        diff({"migrations/1.down.sql": "+DROP TABLE a;"}),
    ),
    "undocumented_option": (
        diff({"a.py": '+os.getenv("FAST")'}),
        diff({"a.py": '+os.getenv("FAST")', "README.md": "+FAST"}),
    ),
    "vague_error_copy": (
        diff({"a.js": '+alert("Something went wrong")'}),
        diff({"a.js": '+alert("The card was declined")'}),
    ),
    "stray_files": (creating("cart.py.orig"), creating("origin.py")),
    "beyond_its_title": tuple(
        diff({"a.py": "+if a:\n+    b()\n+elif c:\n+    d()"}, subject)
        for subject in ("docs: explain it", "feat: round it")
    ),
    "unused_module": tuple(
        replace(ticket(status=status), evidence=evidence_of({"shop/vat.py": ("", MODULE)}))
        for status in ("closed", "open")
    ),
    "stale_reference": (
        diff({"a.py": "-def pay_order():"}),
        diff({"a.py": "-def pay_order():", "b.py": "+def pay_order(x):"}),
    ),
    "reverted": (diff({"a.py": "+a"}, 'Revert "Cache"'), diff({"a.py": "+a"})),
    "open_critical_bugs": (Project(critical_bugs=(ref(),)), Project()),
    "dirty_tree": (Project(dirty=("a.py",)), Project()),
    "release_notes_gap": (
        Project(last_tag="v1", changed_since_tag=("a.py",)),
        Project(last_tag="v1", changed_since_tag=("a.py", "CHANGELOG.md")),
    ),
}


@pytest.mark.parametrize("name", SIGNALS)
def test_signal(name):
    fires, near_miss = EXAMPLES[name]
    found = SIGNALS[name](fires)
    assert found is not None
    assert SIGNALS[name](near_miss) is None
    if name not in PROJECT_SIGNALS:
        whole = context.build(fires, Overlay(), [found], 100_000).text
        assert contains_quote(whole, found.quote)


_WORDS = [
    "tbd",
    "backfill",
    "no",
    "is slow",
    ".",
    "\n",
    "İ",
    "ß",
    "[",
    "token=",
    AWS_KEY,
    "delete the account",
]


@given(st.lists(st.sampled_from(_WORDS) | st.text(max_size=5), max_size=40).map(" ".join))
def test_a_finding_quotes_the_ticket_and_never_a_secret(text):
    case = ticket(text, case={"rules": BUILT_IN_RULES})
    for found in examine(case).values():
        assert AWS_KEY not in found.quote + found.text
        assert contains_quote(redact(case.item.prose), found.quote)


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        (f"key = {AWS_KEY}", AWS_KEY),
        ("export GH=ghp_" + "a1B2" * 9, "a1B2" * 9),
        ('{"api_key": "9f8e7d6c5b4a3921"}', "9f8e7d6c5b4a3921"),
        ("DATABASE_URL=postgres://app:s3cr3tP4ssw0rd@db/app", "s3cr3tP4ssw0rd"),
        ("aws_secret_access_key = wJa1rXUtnFEMI/K7MDENG/bPxRfiCYzz", "wJa1rXUtnFEMI"),
        ("curl -H 'Authorization: Bearer abcDEF123456ghiJKL789'", "abcDEF123456"),
        ("-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----", "MIIEow"),
    ],
)
def test_secrets_are_found_and_redacted(line, secret):
    assert find_secrets(line)
    assert secret not in redact(line)
    assert redact(redact(line)) == redact(line)


@pytest.mark.parametrize(
    "line",
    [
        "token = request.headers.get('x')",
        "password: string",
        "secret = self.secret",
        "max_tokens = 100000",
        "task-abcdefghijklmnopqrstuvwx",
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert find_secrets(line) == []
    assert redact(line) == line


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ('{"log": "done\\nghp_' + "a1B2" * 9 + '"}', "a1B2"),
        ("\x1b[31mghp_" + "a1B2" * 9, "a1B2"),
        ("DB_PASS=Xk29mQ7zLp", "Xk29"),
        ("authorization: bearer abcDEF123456ghiJKL789", "abcDEF"),
        ("password: correcthorsebattery", "horse"),
        ('password = "my long pass 99x"', "99x"),
        (
            '"-----BEGIN PRIVATE KEY-----\\nMIIEvQIBADANBgkqhkiG9w0B\\nAQE=\\n-----END PRIVATE KEY-----"',
            "AQE=",
        ),
    ],
)
def test_secrets_are_redacted_as_they_are_really_pasted(text, secret):
    assert secret not in redact(text)


def test_a_file_with_no_lines_leaves_the_rest_of_a_models_context():
    case = diff({"a.py": "+pay()", "empty.py": "+"})
    assert "pay()" in context.build(case, Overlay(), [], 100_000).text


def test_a_keys_header_hides_no_code_after_it():
    case = diff({"a.py": '+HEADER = "-----BEGIN RSA PRIVATE KEY-----"\n+allow_everyone = True'})
    assert "allow_everyone = True" in context.build(case, Overlay(), [], 1000).text


def test_a_weak_password_is_redacted_though_it_is_no_finding():
    assert find_secrets("DB_PASSWORD=letmein") == []
    assert redact("DB_PASSWORD=letmein") == "DB_PASSWORD=[redacted]"


def test_auth_labels_match_by_whole_part():
    labels = ["area:authz", "Area:AuthZ", "oauth-flow", "SECURITY", "author-tools", "insecurity"]
    assert [names_auth(label) for label in labels] == [True] * 4 + [False] * 2
