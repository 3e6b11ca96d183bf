"""The English word lists that strategies read questions with. Task generators share none of them."""

from benchmark_tasks.data.dates import MONTHS, WEEKDAYS
from benchmark_tasks.data.tokens import count_tokens


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Small words that a name may hold, and that people add or leave out.
MINOR = word_set("the of and for at in on to by")
LISTING = word_set("and or vs versus plus also nor than with")
# Words that can stand between a name and its qualifier, as in "Main Street heading north".
HEADING = word_set("going heading headed travelling traveling")
LINKING = MINOR | HEADING | word_set("facing toward towards bound side number no size one")

TITLES = word_set("mr mrs ms dr prof")
# Written with a capital whether or not they are part of a name.
CAPITALISED = TITLES | {*MONTHS, *WEEKDAYS} | word_set("i im id ids ive ill ok json csv")

GRAMMAR = (
    MINOR
    | LISTING
    | word_set(
        """a about above across after again against ago all along already am among an another any anybody
        anyone anything anywhere are arent around as back be because been before behind being below beside
        besides between both but can cannot cant could did didnt do does doesnt doing done dont down during
        each either else ever every everything except few from had has hasnt have havent having he her here
        hers him his how however i id ids if ill im inside instead into is isnt it its ive just least less
        let lets many may me might mine more most much must my near nearby neither never no none not now off
        once only onto other others our out outside over own per same shall she should since so some someone
        something still such that thats their them then there theres these they this those though through
        till too under until up upon us very via was wasnt we were werent what whats when whens where wheres
        whether which whichever while who whom whos whose why will within without wont would yes yet you your
        eg ie hi hey hello please pls plz thanks thank thx ok okay um u"""
    )
)

# In a manual, "off" or "before" can be the point of the question.
STOP_WORDS = GRAMMAR - word_set(
    "above after before below between down inside least most off outside up id ids"
)

# Verbs that leave the meaning to what follows them: light verbs, and those of being or recording.
LIGHT_VERBS = word_set(
    """come comes came go goes went gone get gets got take takes took taken make makes made give gives gave
    given hold holds held use uses used using play plays played playing receive receives received belong
    belongs belonging live lives living work works working happen happens happened occurred located
    based associated called named placed created added entered logged issued"""
)

_VERBS = """add answer appear apply arrive ask attend begin belong book bring buy call carry catch change
    check come compare confirm contact contain cost count cover define depart describe differ display drop
    end exist explain fetch find finish get give go handle happen head help hit hold identify include know
    lead learn leave like link list live locate look lose make manage match mean meet mention move name need
    offer open operate order organise organize overlap own pass pick print provide put reach read record
    refer remain remember remind remove replace report require return run say search see sell send serve
    service share show sit speak stand start stay supply take talk tell think touch travel try update use
    visit wait want weigh wonder work write gain assign associate relate store host"""
_OTHERS = """actually anymore available began best bought bound brought came cheaper closest code common
    correct current currently data database date day days detail details difference different earlier entry
    exact exactly facing far field former formerly found full gave given got held history identifier info
    information kind kindly knew known last lately later latest led left located location long lost made
    maybe moment month months nearest new newest next nowadays number numbers often old older one ones
    originally past present presently previous previously price quick quickly ran really recent recently right
    side size sold status taken thing things time times today told tomorrow tonight took total toward towards
    true false type usually valid value version versions way week weeks went wrote written year years
    yesterday"""


def _forms(verb: str) -> set[str]:
    stem = verb.removesuffix("e")
    endings = {
        verb + "s",
        stem + "es",
        stem + "ed",
        stem + "ing",
        verb + verb[-1] + "ed",
        verb + verb[-1] + "ing",
    }
    return {verb, *endings, *((verb[:-1] + "ies", verb[:-1] + "ied") if verb[-1] == "y" else ())}


# Words that questions are made of. One counts as part of a name only where a name bears it out.
FRAME = GRAMMAR | CAPITALISED | word_set(_OTHERS) | {form for verb in _VERBS.split() for form in _forms(verb)}

# Words that count, rank, compare or rule out.
ACROSS_ROWS = word_set(
    """many count number total sum average mean median most least fewest top bottom maximum minimum max min
    first last next previous before after above below than more less fewer same different difference distinct
    unique each every all only other not no without except besides common often consecutive"""
)

# A number after one of these is a quantity.
COUNTING = frozenset(
    form for verb in word_set("add buy get need order sell ship want") for form in _forms(verb)
)
# What sort of place or firm it is. People add these to names that are recorded without them.
DESIGNATORS = word_set(
    """street st road rd avenue ave av boulevard blvd drive dr lane ln building bldg apartments apts
    department dept company co corporation corp incorporated inc limited ltd llc gmbh"""
)


def is_everyday(word: str) -> bool:
    """Whether a word is common: the tokenizer, which stands in for a dictionary, makes it one token."""
    return count_tokens(" " + word) == 1


# Field names that promise a value by which people call the record.
IDENTIFYING = word_set(
    "name code number no id sku ref reference key serial isbn alias nickname phone email tag"
)

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_NUMBERS += " sixteen seventeen eighteen nineteen twenty"
NUMBERS = {word: number for number, word in enumerate(_NUMBERS.split())}

# Spellings of one word. Other abbreviations are found by rule, but are trusted less than these.
_ALIKE = """north n, south s, east e, west w, northeast ne, northwest nw, southeast se, southwest sw,
    northbound nb, southbound sb, eastbound eb, westbound wb, street st, saint st, road rd, avenue ave av,
    boulevard blvd, drive dr, doctor dr, lane ln, place pl, square sq, court ct, highway hwy, parkway pkwy,
    mount mt, fort ft, point pt, building bldg, center centre ctr cntr, theater theatre, apartments apts,
    apartment apt, department dept, university univ uni, international intl, national natl, company co,
    corporation corp, incorporated inc, limited ltd, junior jr, senior sr, number no, first 1st, second 2nd,
    third 3rd, fourth 4th, fifth 5th, sixth 6th, seventh 7th, eighth 8th, ninth 9th, tenth 10th, 2 ii, 3 iii,
    4 iv"""
_NEARLY = "north nb, south sb, east eb, west wb, north northbound, south southbound, east eastbound"
_NEARLY += ", west westbound"


def _pairs(groups: list[list[str]]) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for group in groups:
        for word in group:
            found[word] = (*found.get(word, ()), *(other for other in group if other != word))
    return found


ALIKE = _pairs([group.split() for group in _ALIKE.split(",")] + [[w, str(n)] for w, n in NUMBERS.items()])
NEARLY = _pairs([group.split() for group in _NEARLY.split(",")])
