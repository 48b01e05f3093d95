"""What programmers commonly shorten."""

from functools import cache
from itertools import pairwise

from agent_toolkit.text.words import stems

_SHORT_WORDS = """
admin:administrator algo:algorithm app:application arch:architecture auth:authentication
authn:authentication cert:certificate cfg:configuration config:configuration creds:credentials
db:database deps:dependencies dev:development dir:directory docs:documentation env:environment
err:error fn:function func:function gh:github i18n:internationalization img:image
infra:infrastructure js:javascript k8s:kubernetes kube:kubernetes lib:library md:markdown mem:memory
mongo:mongodb msg:message o11y:observability param:parameter perf:performance perm:permission
pg:postgres pic:picture pkg:package postgres:postgresql ppt:powerpoint pptx:powerpoint pw:password
py:python rb:ruby repo:repository rs:rust sec:security sh:shell stats:statistics svc:service
tf:terraform ts:typescript txn:transaction viz:visualization vuln:vulnerability xls:excel xlsx:excel
yml:yaml
"""
# These long forms share their stems with other words, as "localization" does with "local".
_ONE_WAY = "a11y:accessibility authz:authorization l10n:localization spec:specification"
_SHORT_PHRASES = """
ai:artificial:intelligence cd:continuous:delivery cd:continuous:deployment ci:continuous:integration
cli:command:line dr:disaster:recovery ds:data:science e2e:end:end gha:github:actions
iac:infrastructure:code lb:load:balancer llm:language:model ml:machine:learning mr:merge:request
os:operating:system pr:pull:request qa:quality:assurance regex:regular:expression
rl:reinforcement:learning rn:react:native ui:user:interface ux:user:experience vm:virtual:machine
"""


def other_forms(term: str) -> list[str]:
    """The long form of an abbreviation, or the short ones of a word."""
    forms = _other_forms().get(term, [])
    if 3 <= len(term) <= 5 and term.endswith("s"):  # The stemmer leaves "PRs" and "LLMs" alone.
        return [*forms, term[:-1]]
    return forms


def shortened_phrases(terms: list[str]) -> dict[str, str]:
    """Each abbreviation for two adjacent terms, with the first of them."""
    phrases = _phrases()
    return {phrases[pair]: pair[0] for pair in pairwise(terms) if pair in phrases}


@cache
def _other_forms() -> dict[str, list[str]]:
    forms = {short: [long] for short, long in _rows(_ONE_WAY)}
    for short, long in _rows(_SHORT_WORDS):
        forms.setdefault(short, []).append(long)
        forms.setdefault(long, []).append(short)
    return forms


@cache
def _phrases() -> dict[tuple[str, str], str]:
    return {(first, second): short for short, first, second in _rows(_SHORT_PHRASES)}


def _rows(table: str) -> list[list[str]]:
    return [stems(row.split(":")) for row in table.split()]
