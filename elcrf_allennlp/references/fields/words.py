"""The words that citation styles put around fields, by language. They match in any case."""

import re

_BY_LANGUAGE = {
    "en": {
        "volume": "volumes volume vols vol v.",
        "issue": "number num nos no issue iss",
        "page": "pages page pp pg p",
        "edition": "edition edn ed",
        "in": "in",
        "and": "and",
        "same": "idem eadem id. ead.",
        "ibid": "ibid ibidem ivi",
        "cited": "op._cit op.cit loc._cit art._cit supra",
        "cue": "see cf. compare but_see also e.g. generally quoted_in cited_in",
        "note": "note n",
        "pointer": "above below passim here esp especially chap chapter table fig sqq seq cit",
        "published": "published published_online published_on available_online publication_date",
        "history": "received accepted revised resubmitted submitted_on submitted: approved "
        "downloaded accessed retrieved",
        "subtitle": "an the of for from in on with to study analysis review trial report evidence "
        "approach abstract introduction article paper version",
        "own citation": "cite_this_article how_to_cite_this_article to_cite_this_article "
        "please_cite_this_article cite_this_paper how_to_cite_this_paper suggested_citation "
        "recommended_citation cite_this_chapter cite_this_as please_cite_this_paper "
        "to_cite_this_version this_article_should_be_cited_as",
        "part": "volume vol part pt book",
        "small": "a an and for in of on the der des die und fur zur de du et la le del di",
        "notice": "erratum errata corrigendum correction retraction addendum reply comment",
        "link": "google_scholar crossref cross_ref pubmed pubmed/ncbi pubmed_central medline "
        "pmc_free_article view_article web_of_science full_text publisher_full_text scopus cas "
        "pubmed_abstract free_full_text crossref_full_text green_version find_in_library article",
        "others": "et_al et._al and_others",
        "status": "in_press in_the_press forthcoming to_appear submitted in_preparation accepted "
        "under_review in_review epub_ahead_of_print advance_online_publication",
        "aside": "available at from online on last of the by with url doi https http www dx org "
        "art internet n.d no_date ed eds version ver presented paper article inventor inventors "
        "assignee original work published abs preprint pmid pmcid isbn issn arxiv",
        "editor": "edited_by editors editor",
        "translator": "translated_by translators translator trans. transl. tr.",
        "accessed": "accessed retrieved visited viewed cited",
        "thesis": "thesis theses dissertation diss phd ph.d ph._d",
        "masters": "master masters msc m.sc m.s. m.a. ma ms mphil bachelor honours",
        "meeting": "proc proceedings conf conference symp symposium workshop congress meeting "
        "colloq colloquium",
        "organisation": "administration agency association authority bank board bureau center "
        "centre collaboration commission committee consortium corporation council department "
        "foundation group inc institute investigators ltd ministry network office organisation "
        "organization society team university",
        "months": "january february march april may june july august september october "
        "november december",
    },
    "de": {
        "volume": "jahrgang jahrg jg band bd",
        "issue": "nummer nr heft h.",
        "page": "seiten seite s. sp.",
        "edition": "auflage aufl",
        "and": "und",
        "same": "ders dies",
        "ibid": "ebd ebda ebenda",
        "cited": "a.a.o a._a._o",
        "cue": "vgl. siehe auch dazu hierzu",
        "note": "anm fn",
        "pointer": "wie oben unten hier bes insb insbesondere kap kapitel tab abb",
        "published": "veröffentlicht erschienen online_publiziert",
        "history": "eingegangen angenommen eingereicht heruntergeladen",
        "subtitle": "ein eine einer die das zur zum im für über zusammenfassung",
        "own citation": "zitationsvorschlag zitiervorschlag empfohlene_zitierung "
        "empfohlene_zitierweise",
        "part": "band bd teil teilband halbband",
        "others": "u.a. u._a.",
        "status": "im_erscheinen im_druck",
        "aside": "unter verfügbar abrufbar am stand letzter zuletzt geprüft hg hgg vom o.j",
        "editor": "herausgegeben_von hrsg._von hg._von hrsg._v. hg._v. herausgeber hrsg",
        "translator": "übersetzt_von übers._von übers.",
        "accessed": "abgerufen zugriff zugegriffen",
        "thesis": "diplomarbeit doktorarbeit habilitationsschrift magisterarbeit masterarbeit "
        "bachelorarbeit",
        "masters": "diplomarbeit magisterarbeit masterarbeit bachelorarbeit",
        "meeting": "konferenz kongress tagung tagungsband",
        "organisation": "bundesamt bundesministerium gesellschaft institut kommission ministerium "
        "stiftung universität verband",
        "months": "januar februar märz april mai juni juli august september oktober november "
        "dezember",
    },
    "fr": {
        "volume": "tome t.",
        "part": "tome partie livre",
        "own citation": "pour_citer_cet_article",
        "issue": "numéro n° nº n. fasc",
        "edition": "édition éd",
        "in": "dans",
        "status": "à_paraître sous_presse",
        "aside": "en ligne disponible sur le coll",
        "and": "et",
        "editor": "sous_la_direction_de éditeurs éditeur éds dir. dirs.",
        "translator": "traduit_par traduction_de trad.",
        "accessed": "consulté",
        "thesis": "thèse mémoire",
        "masters": "mémoire",
        "meeting": "actes colloque congrès",
        "organisation": "agence conseil ministère société université",
        "months": "janvier février mars avril mai juin juillet août septembre octobre novembre "
        "décembre",
    },
    "es": {
        "volume": "volumen tomo",
        "part": "volumen tomo parte libro",
        "own citation": "cómo_citar_este_artículo",
        "issue": "número núm",
        "page": "páginas págs pág",
        "edition": "edición",
        "status": "en_prensa",
        "aside": "y el línea s.f comp",
        "editor": "editores coord. coords.",
        "translator": "traducido_por traducción_de",
        "accessed": "consultado recuperado",
        "thesis": "tesis",
        "masters": "maestría licenciatura",
        "meeting": "actas congreso",
        "organisation": "asociación ayuntamiento instituto ministerio organización universidad",
        "months": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre "
        "diciembre",
    },
    "it": {
        "volume": "voll",
        "issue": "fascicolo",
        "page": "pagg pag",
        "edition": "edizione ediz",
        "and": "e",
        "cue": "cfr. vedi",
        "status": "in_corso_di_stampa",
        "editor": "a_cura_di a_c._di",
        "translator": "traduzione_di trad._it._di",
        "accessed": "consultato",
        "thesis": "tesi",
        "masters": "laurea",
        "meeting": "atti convegno",
        "organisation": "associazione istituto ministero università",
        "months": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre "
        "novembre dicembre",
    },
    "pt": {
        "edition": "edição",
        "own citation": "como_citar_este_artigo",
        "status": "no_prelo",
        "aside": "disponível em",
        "editor": "organizado_por organizadores organizador org. orgs.",
        "translator": "tradução_de tradução",
        "accessed": "acesso acessado citado",
        "thesis": "tese dissertação",
        "masters": "mestrado",
        "meeting": "anais congresso encontro simpósio",
        "organisation": "associação conselho fundação ministério secretaria universidade",
        "months": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro "
        "dezembro",
    },
    "ru": {
        "volume": "том т.",
        "issue": "№ выпуск вып",
        "page": "стр с.",
        "edition": "издание изд",
        "and": "и",
        "same": "он_же она_же",
        "others": "и_др",
        "editor": "под_ред. ред.",
        "translator": "пер.",
        "accessed": "обращения",
        "thesis": "диссертация дис дисс",
        "meeting": "конференции конференция конф",
        "organisation": "институт министерство университет",
        "months": "января февраля марта апреля мая июня июля августа сентября октября ноября "
        "декабря",
    },
}


def listed(kind: str) -> list[str]:
    """Longest first. In the table, `_` is a space."""
    found = {word for one in _BY_LANGUAGE.values() for word in one.get(kind, "").split()}
    return sorted((word.replace("_", " ") for word in found), key=lambda word: (-len(word), word))


def pattern(*kinds: str) -> str:
    """Any such word, whole. One that is listed with a full stop needs it."""
    words = (word for kind in kinds for word in listed(kind))
    options = (re.escape(w) + (r"(?![^\W\d])" if w[-1].isalpha() else "") for w in words)
    return rf"(?<![^\W\d])(?i:{'|'.join(options)})"


# By any start of three letters or more. Where two months share one, as juin and juillet do, the
# earlier has it.
MONTHS = {
    name[:length]: number
    for one in _BY_LANGUAGE.values()
    for number, name in reversed(list(enumerate(one["months"].split(), 1)))
    for length in range(3, len(name) + 1)
}
