"""Show which latent states a model uses, and for what."""

import argparse

from elcrf_allennlp.commands.base import as_json_text, print_text
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.outputs.destinations import HTML, PNG, Destination
from elcrf_allennlp.outputs.tables import text_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive")
    parser.add_argument(
        "--data", help="a corpus to run on; by default, the archive's validation data"
    )
    parser.add_argument("--html", help="write the plot, and each state's words and successors")
    parser.add_argument("--plot", help="write the t-SNE of the state embeddings to this PNG")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")


def run(arguments: argparse.Namespace) -> None:
    page = arguments.html and Destination(arguments.html, HTML)
    picture = arguments.plot and Destination(arguments.plot, PNG)
    load_plugin()
    from elcrf_allennlp.evaluation.held_out import labelled_data
    from elcrf_allennlp.evaluation.states import state_embeddings, state_usage
    from elcrf_allennlp.evaluation.states_report import (
        LABEL_HEADER,
        MEMORY_HEADER,
        embedding_plot,
        label_rows,
        memory_rows,
        states_page,
    )
    from elcrf_allennlp.models.archives import load_archive
    from elcrf_allennlp.models.latent_crf_tagger import LatentCrfTagger

    archive = load_archive(arguments.archive)
    model = archive.model
    if not isinstance(model, LatentCrfTagger):
        raise InputError("only a latent_crf_tagger has states to inspect", arguments.archive)
    usage = state_usage(model, *labelled_data(archive, arguments.data))
    if page or picture:
        scheme, states = model.label_space.scheme, usage["states"]
        fields = ["/".join(scheme.path(state["label"])) or scheme.outside for state in states]
        tokens = [state["tokens"] for state in states]
        plot = embedding_plot(state_embeddings(model).numpy(), fields, tokens)
        if picture:
            picture.write(plot)
        if page:
            page.write(states_page(arguments.archive, usage, plot))
    if arguments.json:
        print_text(as_json_text(usage))
        return
    print_text(text_table(LABEL_HEADER, label_rows(usage)))
    used = sum(label["used"] for label in usage["labels"])
    print_text(f"\n{used} of {model.crf.num_states} states are used\n")
    if memories := memory_rows(usage)[:15]:
        print_text("\n" + text_table(MEMORY_HEADER, memories))
