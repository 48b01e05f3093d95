"""What programmers commonly shorten. Both sides are stems, as the tokenizer gives them."""

from itertools import pairwise

_SHORT_WORDS = """
admin:administr algo:algorithm app:applic arch:architectur auth:authent authn:authent
cert:certif cfg:configur config:configur cred:credenti db:databas dep:depend
dev:develop dir:directori doc:document env:environ err:error fn:function func:function gh:github
i18n:internation img:imag infra:infrastructur js:javascript k8s:kubernet kube:kubernet
lib:librari md:markdown mem:memori mongo:mongodb msg:messag o11y:observ param:paramet
perf:perform perm:permiss pg:postgr pic:pictur pkg:packag postgr:postgresql ppt:powerpoint
pptx:powerpoint pw:password py:python rb:rubi repo:repositori rs:rust sec:secur
sh:shell stat:statist svc:servic tf:terraform ts:typescript tsx:typescript txn:transact
viz:visual vuln:vulner xls:excel xlsx:excel yml:yaml
"""
# The long stems here also stand for other words, as "local" does for "localization".
_ONE_WAY = {"a11y": "access", "authz": "author", "l10n": "local", "spec": "specif"}
_SHORT_PHRASES = """
ai:artifici,intellig cd:continu,deliveri cd:continu,deploy ci:continu,integr cli:command,line
dr:disast,recoveri ds:data,scienc e2e:end,end gha:github,action iac:infrastructur,code
lb:load,balanc llm:languag,model ml:machin,learn mr:merg,request os:oper,system
pr:pull,request qa:qualiti,assur regex:regular,express rl:reinforc,learn rn:react,nativ
ui:user,interfac ux:user,experi vm:virtual,machin
"""

_OTHER_FORMS = {short: [long] for short, long in _ONE_WAY.items()}
for _entry in _SHORT_WORDS.split():
    _short, _long = _entry.split(":")
    _OTHER_FORMS.setdefault(_short, []).append(_long)
    _OTHER_FORMS.setdefault(_long, []).append(_short)
_PHRASES = {
    tuple(entry.partition(":")[2].split(",")): entry.partition(":")[0]
    for entry in _SHORT_PHRASES.split()
}


def other_forms(term: str) -> list[str]:
    """The long form of an abbreviation, or the short ones of a word."""
    forms = _OTHER_FORMS.get(term, [])
    if 3 <= len(term) <= 5 and term.endswith("s"):  # The stemmer leaves "PRs" and "LLMs" alone.
        return [*forms, term[:-1]]
    return forms


def shortened_phrases(terms: list[str]) -> dict[str, str]:
    """Each abbreviation for two adjacent terms, with the first of them."""
    return {_PHRASES[pair]: pair[0] for pair in pairwise(terms) if pair in _PHRASES}
