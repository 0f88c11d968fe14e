"""Made-up secrets, and the ways in which people write them down.

Every token is built at run time, so that nothing in the repository looks like a real one.
"""

import base64
import fcntl
import json
import random
import string
import uuid

from gembawalk.trackers.vendor_secrets import VendorScanner

LETTERS_AND_DIGITS = string.ascii_letters + string.digits
URL_SAFE = LETTERS_AND_DIGITS + "-_"
HEX = "0123456789abcdef"
BASE32 = string.ascii_uppercase + "234567"
ALPHABETS = {
    "letters and digits": LETTERS_AND_DIGITS,
    "hex": HEX,
    "base64": LETTERS_AND_DIGITS + "+/",
    "URL-safe base64": URL_SAFE,
    "base32": BASE32,
    "lower case and digits": string.ascii_lowercase + string.digits,
    "letters": string.ascii_letters,
    "lower case": string.ascii_lowercase,
    "password": LETTERS_AND_DIGITS + "!@#$%^&*",
    "any printable": LETTERS_AND_DIGITS + string.punctuation,
}
SHORT_SECRET = "h7Kq" + "2Zp9" + "Xw4L" + "m8Rt"
WEAK_PASSWORD = "hunter2" * 2

# A path, and its text with <V> where the value goes.
SYNTAXES = [
    ("settings.py", 'password        = "<V>"'),
    ("settings.py", 'api_key: str = "<V>"'),
    ("settings.py", 'api_key: str | None = "<V>"'),
    ("settings.py", 'app.config["SECRET_KEY"] = "<V>"'),
    ("settings.py", 'os.getenv("DB_PASSWORD", "<V>")'),
    ("settings.py", 'os.environ.get("DB_PASSWORD", default="<V>")'),
    ("settings.py", 'os.getenv("DB_PASSWORD") or "<V>"'),
    ("settings.py", 'SIGNING_KEY = b"<V>"'),
    ("settings.py", 'api_key = SecretStr("<V>")'),
    ("settings.py", 'API_TOKEN = (\n    "<V>"\n)'),
    ("login.py", 'if password == "<V>":'),
    ("login.py", 'connect(token=read(), password="<V>")'),
    ("client.ts", "const apiKey: string = '<V>';"),
    ("client.ts", "const apiKey =\n  '<V>';"),
    ("client.ts", "const secret = process.env.JWT_SECRET ?? '<V>';"),
    ("client.ts", "headers.set('X-Api-Key', '<V>')"),
    ("main.go", 'var dbPassword string = "<V>"'),
    ("main.go", 'jwtSecret := []byte("<V>")'),
    ("main.rs", 'const API_TOKEN: &str = "<V>";'),
    ("main.c", '#define WIFI_PASSWORD "<V>"'),
    ("main.c", 'char password[] = "<V>";'),
    ("Main.java", 'source.setPassword("<V>");'),
    ("config.php", "define('DB_PASSWORD', '<V>');"),
    ("config.php", "'password' => '<V>',"),
    ("config.json", '{"client_secret": "<V>"}'),
    ("task.json", '{"name": "DB_PASSWORD", "value": "<V>"}'),
    ("config.yaml", "password:\t<V>"),
    ("config.yaml", "password: >-\n  <V>"),
    ("settings.xml", "<password><V></password>"),
    ("settings.xml", "<password>\n  <V>\n</password>"),
    ("web.config", '<add key="ApiKey" value="<V>" />'),
    ("Info.plist", "<key>ApiToken</key>\n<string><V></string>"),
    ("pod.yaml", "- name: DB_PASSWORD\n  value: <V>"),
    ("pod.yaml", '- name: "API_TOKEN"\n  value: "<V>"'),
    ("main.tf", 'variable "db_password" {\n  default = "<V>"\n}'),
    ("compose.yaml", "DB_PASSWORD: ${DB_PASSWORD:-<V>}"),
    ("Dockerfile", "ENV API_TOKEN <V>"),
    ("Makefile", "API_TOKEN ?= <V>"),
    ("deploy.sh", "curl -u admin:<V> https://ci.internal/job"),
    ("deploy.sh", "curl --user 'admin:<V>' https://ci.internal/job"),
    ("deploy.sh", "login --password <V>"),
    ("deploy.sh", "mysql -u root -p<V> shop"),
    ("deploy.sh", "docker login -u ci -p <V>"),
    ("deploy.sh", "psql postgres://app:<V>@db/app"),
    ("users.sql", "CREATE USER app WITH PASSWORD '<V>';"),
    ("users.sql", "CREATE USER app IDENTIFIED BY '<V>';"),
    (".netrc", "machine ci.internal login ci password <V>"),
    (".env-prod", "ENCRYPTION_KEY=<V>"),
    (".env", "export DB_PASSWORD_PROD=<V>"),
    ("notes.md", "**Password:** `<V>`"),
]
# Places where nothing says that the value is a secret.
BARE_PLACES = [
    "<V>",
    "Try it with <V>, then tell me.",
    'Client("<V>", retries=3)',
    "x = ['<V>']",
    "https://api.internal/v1/<V>/items",
    '{"log": "done\\n<V>"}',
    "| staging | <V> |",
    "鍵は<V>です",
]


def draw(rng: random.Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


def random_secret(rng: random.Random) -> str:
    """A secret of no vendor's format, that can be written in any of the syntaxes as it is."""
    return rng.choice(
        [
            draw(rng, LETTERS_AND_DIGITS, rng.randint(24, 48)),
            draw(rng, HEX, rng.choice([32, 40, 64])),
            draw(rng, URL_SAFE, 43),
            str(uuid.UUID(int=rng.getrandbits(128), version=4)),
        ]
    )


def signed_token(claims: dict, signature: str) -> str:
    parts = [json.dumps(each, separators=(",", ":")) for each in ({"alg": "HS256"}, claims)]
    encoded = [base64.urlsafe_b64encode(part.encode()).decode().rstrip("=") for part in parts]
    return ".".join([*encoded, signature])


def private_key(rng: random.Random, lines: int = 4) -> str:
    edge = "-----{} PRIVATE KEY-----"
    body = base64.b64encode(rng.randbytes(48 * lines + 4)).decode()
    rows = [body[start : start + 64] for start in range(0, len(body), 64)]
    return "\n".join([edge.format("BEGIN"), *rows, edge.format("END")])


def vendor_tokens(rng: random.Random) -> dict[str, str]:
    """One new token in each vendor's format."""

    def text(length, alphabet=LETTERS_AND_DIGITS):
        return draw(rng, alphabet, length)

    def number(length):
        return text(length, "123456789")

    parts = {
        "Anthropic": ["sk-", "ant-api03-", text(93, URL_SAFE), "AA"],
        "AWS": ["AK", "IA", text(16, BASE32)],
        "Databricks": ["da", "pi", text(32, HEX)],
        "DigitalOcean": ["dop", "_v1_", text(64, HEX)],
        "Doppler": ["dp.", "pt.", text(43)],
        "GitHub": ["gh", "p_", text(36)],
        "GitLab": ["gl", "pat-", text(20)],
        "Google": ["AI", "za", text(35)],
        "Grafana": ["gl", "sa_", text(32), "_", text(8, HEX)],
        "Groq": ["gs", "k_", text(52)],
        "Hugging Face": ["hf", "_", text(34, string.ascii_letters)],
        "JWT": [signed_token({"sub": text(12), "role": "admin"}, text(43, URL_SAFE))],
        "Linear": ["lin", "_api_", text(40)],
        "npm": ["np", "m_", text(36)],
        "Postman": ["PM", "AK-", text(24, HEX), "-", text(34, HEX)],
        "Pulumi": ["pu", "l-", text(40, HEX)],
        "SendGrid": ["S", "G.", text(22), ".", text(43)],
        "Shopify": ["shp", "at_", text(32, HEX)],
        "Slack": ["xo", "xb-", number(12), "-", number(12), "-", text(24)],
        "Stripe": ["sk", "_live_", text(24)],
    }
    return {vendor: "".join(each) for vendor, each in parts.items()}


def compiled_rules(config):
    """A cache folder for `VendorScanner`, filled once for all workers and all later test runs."""
    folder = config.cache.mkdir("vendor-rules")
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (scanner := VendorScanner(folder)).needs_slow_setup():
            scanner.scan(["set up"])
    return folder


def written(template: str, value: str) -> str:
    return template.replace("<V>", value)


def leaks(secret: str, text: str, length: int = 8) -> bool:
    """Whether `length` characters in a row of `secret` are in `text`."""
    return any(secret[at : at + length] in text for at in range(len(secret) - length + 1))
