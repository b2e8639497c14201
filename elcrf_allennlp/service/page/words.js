// What the page calls the server's formats, fields and types.

export const FORMATS = {
  bibtex: "BibTeX",
  ris: "RIS (Zotero, EndNote)",
  csl: "CSL-JSON",
  "wide-csv": "Spreadsheet, a row each",
  csv: "Spreadsheet (CSV)",
  html: "Printable page",
  fhir: "FHIR",
  jats: "JATS XML",
  tei: "TEI XML",
  audit: "A row for each record that was merged or kept",
  callouts: "Where each is cited (CSV)",
  graphml: "Citation network (GraphML)",
  json: "JSON, with all details",
  jsonl: "JSON lines, with all details",
  records: "JSON lines, records alone",
  doccano: "Labelled offsets (doccano)",
  markup: "Labelled text, with tags",
  conll: "Labelled words (CoNLL)",
};

export const LAYOUTS = {
  auto: "what fits",
  lines: "lines",
  paragraphs: "empty lines",
  numbered: "numbers",
  patients: "patients",
  file: "nothing",
};

export const UNSURE = 0.6; // a confidence under which a field is outlined
export const ROLES = ["author", "editor", "translator", "director", "producer"];
export const VARIABLES = {
  author: "Authors",
  editor: "Editors",
  translator: "Translators",
  director: "Directors",
  producer: "Producers",
  title: "Title",
  "container-title": "Appeared in",
  volume: "Volume",
  issue: "Issue",
  page: "Pages",
  issued: "Date",
  "year-suffix": "Year's letter",
  "original-date": "Original date",
  accessed: "Accessed",
  publisher: "Publisher",
  authority: "Court",
  edition: "Edition",
  version: "Version",
  "collection-title": "Series",
  "publisher-place": "Place",
  genre: "Kind of work",
  status: "Status",
  medium: "Medium",
  source: "Source",
  note: "Note",
  number: "Number",
  ISBN: "ISBN",
  ISSN: "ISSN",
  PMID: "PubMed id",
  PMCID: "PMC id",
  DOI: "DOI",
  URL: "Link",
  "citation-number": "List number",
  abstract: "Abstract",
  keyword: "Keywords",
  archive: "Database",
  archive_location: "Accession number",
  language: "Language",
};

export const TYPES = {
  "article-journal": "Journal article",
  book: "Book",
  chapter: "Chapter",
  "paper-conference": "Conference paper",
  thesis: "Thesis",
  report: "Report",
  webpage: "Web page",
  article: "Preprint",
  "article-newspaper": "Newspaper article",
  "article-magazine": "Magazine article",
  manuscript: "Manuscript",
  dataset: "Data set",
  software: "Software",
  patent: "Patent",
  standard: "Standard",
  legal_case: "Court case",
  legislation: "Law",
  document: "Other",
};

export const MATCHES = {
  found: "Found",
  differs: "Found, but it differs",
  ambiguous: "Several entries fit",
  "not-found": "Not found",
  failed: "Could not be checked",
};

const LABELS = {
  "container-title": "book or site",
  "collection-title": "series",
  "citation-number": "list number",
  "original-date": "original date",
  "no-reference": "no reference",
  identifier: "DOI, link or number",
  location: "place",
  genre: "kind of work",
  family: "family name",
  given: "given name",
};
const NOUNS = { citation: "reference", nursing_handover: "note" };

export const noun = (model, count = 1) => (NOUNS[model.task] ?? "text") + (count === 1 ? "" : "s");
export const number = (count) => count.toLocaleString("en");
export const counted = (model, count) => `${number(count)} ${noun(model, count)}`;
export const times = (count) => (count === 1 ? "once" : `${count} times`);
export const percent = (value) => `${Math.floor(100 * value)}%`;
export const placeOf = ({ file, page, line }) =>
  [file, page && `page ${page}`, line && `line ${line}`].filter(Boolean).join(", ");

export function shortName(label, model) {
  const name = model.fields[label] ?? model.form?.[label] ?? label;
  return model.task === "citation" ? (LABELS[name] ?? name) : name;
}

export function fullName(label, model) {
  if (model.form) return `${model.form[label.split("_")[0]] ?? "Other"}: ${model.form[label] ?? label}`;
  return label
    .split("/")
    .map((part) => shortName(part, model))
    .join(": ");
}

export function shown(value) {
  if (Array.isArray(value)) return value.map((name) => Object.values(name).join(", ")).join("; ");
  return value["date-parts"]?.[0].map((part) => String(part).padStart(2, "0")).join("-") ?? value;
}

// The server words its advice for the command line.
export function inPageWords(message) {
  const reworded = message
    .replace(/(?:give|try) --layout(?: (\w+))?/g, (_, layout = "lines") => `choose “Divide by ${LAYOUTS[layout]}”`)
    .replace(/the file is empty.*/, "the file is empty. Choose another, or paste the text")
    .replace(/the picture has no text/, "no text was found in the picture. Give a sharper scan, or paste the text")
    .replace(/this is XML\..*/, "this is a web page or XML. Open it, copy its text, and paste that here")
    .replace(/the (?:line|text) holds a NUL.*/, "this is not readable text. Save it as a PDF, Word or plain text file")
    .replace(/this is (?:a|spaCy's binary) corpus.*/, "this file holds labels already. Give the text without them")
    .replace(/one with --column/g, "one beside “A table's column”")
    .replace(/(?:give the right|give) --encoding[^.;]*/g, "save the file as UTF-8");
  return reworded
    .split(/(?<=[.;]) /)
    .filter((clause) => !/--\w|`elcrf /.test(clause))
    .join(" ");
}
