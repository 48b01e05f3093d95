"""Words that say nothing about a task's subject. Accents are already folded."""

# Rule 6 and `--scorer triggers` use exactly these.
FILLER = frozenset(["the", "a", "an", "is", "me", "of", "to"])

_ENGLISH = """
a about above after again all also am an and any are aren as at be because been before being
below between both but by can cannot could couldn d did didn do does doesn doing don down during
each either else etc few for from further had hadn has hasn have haven having he her here hers
him his how i if in into is isn it its itself just ll m may me might more most much must my
myself no nor not now of off on once only onto or other our ours out over own re s same shall she
should shouldn so some such t than that the their theirs them then there these they this those
through to too under until up upon us ve very via was wasn we were weren what when where whether
which while who whom whose why will with won would wouldn yet you your yours yourself
"""

_CONVERSATION = """
ah alright bye cant didnt doesnt dont fyi goodbye haha hello hey hi hmm im isnt ive kindly let
lets lol nah nope oh ok okay please pls sorry sure thank thanks thats thx whats yeah yep yes youre
yup
"""

# In the other languages, those that are also English words or common abbreviations (die, war, man,
# mit, con, os, ci) stay terms.
_GERMAN = """
aber alle als auch auf aus bei bevor bist bitte da damit danke dann das dass dein deine dem den
denn der dich dies diese diesem diesen dieser dieses doch du durch ein eine einem einen einer
eines er es etwas fur geht gibt habe haben hallo hast ich ihm ihn ihr ihre ist ja jetzt kann
kannst kein keine konnen mal mein meine meinem meinen meiner mich mir mochte muss nach nein nicht
noch nur ob oder ohne schon sehr sein seine sich sie sind soll uber um und uns unser unsere vom
von vor warum weil welche wenn wer werden wie wir wird wo wurde zu zum zur
"""

_ROMANCE = """
ahora algo alors ao aos aqui asi au aussi aux avec avez bem bien bonjour buenas buenos ca ce cela
ces cette che ciao comme como cosa cual cuales cuando dans das de del dela dele della delle
donc donde el ela ele ella elle elles ellos em en entao entre esa ese eso essa esse est esta
estan estas este esto estos estou estoy et etre eu faire fait favor gli gracias grazie hay hola ici
il ils io isso isto je la las le les leur lo los lui ma mais mas merci meu mi mia minha mio mis moi
moins mon muito muy nada nao ne nel nella nos nosotros notre nous obrigada obrigado ola ou oui
para pas pela pelo perche pero peut peux piu pode por porque pour pourquoi puede puedes puis puoi
qu qual quale quand quando que quel quelle quello quem questa questo qui quien quiero quoi sa
sao se sei ser ses seu si sobre sono sont soy su sua suis sul sur sus ta tambem tambien te tem
tengo tiene toi tous tout tres tu tus uma un una unas une uno unos vai voce votre vous y ya yo
"""

_OTHER_EUROPEAN = """
aan alsjeblieft bedankt dat deze dit een het hoe ik jij maar mijn naar niet ook voor wat wel zijn
att det detta inte jag och som tack vad
czy dla dziekuje jak jest nie prosze sie
bir bu icin lutfen nasil tesekkurler
а без бы был была было в вам вас во вот все вы где да для до его если есть еще же за и из или их к
как какая какои когда ли меня мне мои можешь мы на нас не нет но ну о он она они от по пожалуиста
почему привет с спасибо так там тебя то ты у уже что чтобы эта это этот я
"""

_HINDI = "आप और कर करें करो का की कृपया के कैसे को क्या धन्यवाद नहीं ने पर मुझे में मेरा मेरी मैं यह से हूँ है हैं हो"

_CHINESE_AND_JAPANESE = """
一下 一个 为什 什么 今天 你好 你们 可以 好的 如何 帮我 怎么 我们 我想 我的
继续 请问 谢谢 这个 那个 需要
"""

_LANGUAGES = _ENGLISH, _CONVERSATION, _GERMAN, _ROMANCE, _OTHER_EUROPEAN, _HINDI
STOPWORDS = frozenset(" ".join((*_LANGUAGES, _CHINESE_AND_JAPANESE)).split())
