"""Closed classes of English words."""

from spacy_mln.lang.tables import by_member


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRONOUNS = by_member(
    {
        "I": "i me my mine myself",
        "We": "we us our ours ourselves ourself",
        "You": "you your yours yourself yourselves thou thee thy thine thyself ye ya y'all u",
        "He": "he him his himself",
        "She": "she her hers herself",
        "It": "it its itself",
        "They": "they them their theirs themselves themself 'em em",
    }
)
DEMONSTRATIVES = _words("this that these those")
PLURAL_WORDS = _words("these those both many several few others some all most people police two three")
FUNCTION_WORDS = _words("the a an this that these those 's ' of and in for to my our your his her its their")
QUANTIFIERS = _words("all any both each either every few many most much neither no none several some such")

# Only words whose meaning fixes the gender: an occupation such as "nurse" or "pilot" says nothing.
MALE_NOUNS = _words("""
    mr mr. mister sir lord master messrs monsieur m. herr signor señor don sheikh sultan emir shah tsar czar
    man men gentleman boy lad guy fellow chap bloke dude male father dad daddy papa pa son brother uncle
    nephew husband groom bridegroom fiancé boyfriend widower bachelor grandfather grandpa granddad grandson
    stepfather stepson stepbrother godfather godson king prince emperor duke earl baron viscount marquis
    marquess knight squire monk friar abbot pope patriarch waiter landlord headmaster schoolmaster schoolboy
    hero wizard businessman chairman congressman policeman fireman salesman spokesman statesman clergyman
    nobleman footman coachman horseman fisherman postman workman countryman kinsman craftsman sportsman
    frenchman englishman irishman cowboy manservant butler
""")
FEMALE_NOUNS = _words("""
    mrs mrs. ms ms. miss madam madame ma'am mme mme. mlle mlle. mademoiselle dame lady ladies frau fräulein
    signora signorina señora señorita doña woman women girl lass gal female mother mom mommy mum mummy mama
    mamma ma daughter sister aunt auntie aunty niece wife bride fiancée girlfriend widow spinster maiden
    maid housemaid grandmother grandma granny granddaughter stepmother stepdaughter stepsister godmother
    goddaughter queen princess empress duchess countess baroness marchioness viscountess tsarina nun abbess
    matriarch matron actress waitress hostess stewardess governess mistress headmistress schoolmistress
    landlady heroine witch goddess priestess heiress seamstress sorceress housewife schoolgirl ballerina
    businesswoman chairwoman congresswoman policewoman saleswoman spokeswoman stateswoman noblewoman
    sportswoman frenchwoman englishwoman
""")
TITLES = _words("""
    mr mr. mrs mrs. ms ms. miss mister sir lord lady dame madam madame dr dr. doctor prof prof. professor
    captain colonel general major sergeant lieutenant president senator governor judge justice reverend rev.
    father sister brother uncle aunt king queen prince princess nurse officer minister inspector detective
""")
COMPANY_SUFFIXES = _words("inc inc. ltd ltd. llc corp corp. co co. plc gmbh jr jr. sr sr.")
IRREGULAR_PLURALS = {
    "men": "man",
    "women": "woman",
    "children": "child",
    "feet": "foot",
    "teeth": "tooth",
    "mice": "mouse",
}
