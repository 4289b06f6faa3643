"""Real output of both tools, through the real annotators."""

import io

import cassis
import pytest
from xmi_support import assert_read_as_lxml_does

from cas_annotators import Pipeline, Settings, load_note, note_rows, read_note
from cas_annotators.dialects.recognise import without_ours


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(Settings(view=True))


@pytest.fixture(scope="module")
def enriched(shared, pipeline):
    """Each file's result."""
    folders = ("notes/ctakes", "notes/clamp", "xmi/ctakes", "xmi/clamp")
    paths = [path for folder in folders for path in sorted((shared / "data" / folder).glob("*.xmi"))]
    return {path: pipeline.enrich(path.read_bytes()) for path in paths}


def descriptors(path):
    return ("clamp",) if path.parent.name == "clamp" else ("ctakes-6.0.0", "ctakes-4.0.0")


def test_most_files_gain_something(enriched):
    assert len(enriched) > 100
    assert sum(result.readings > 0 for result in enriched.values()) > 30
    assert sum(result.chains > 0 for result in enriched.values()) > 100


def test_every_original_tag_stands_as_it_was_but_the_root_and_views_which_only_grow(enriched):
    for path, result in enriched.items():
        after = result.data.split(b"<")
        kept = set(after)
        for tag in (tag for tag in path.read_bytes().split(b"<") if tag not in kept):
            assert tag.startswith((b"xmi:XMI ", b"cas:View ")), path.name
            stem = tag[: tag.rindex(b'"')]
            assert any(grown.startswith((stem + b" ", stem + b'" ')) for grown in after), path.name


def test_what_is_read_off_the_text_is_what_a_parser_finds(enriched):
    for result in list(enriched.values())[::4]:
        assert_read_as_lxml_does(result.data)


def test_a_second_run_changes_no_byte(enriched, pipeline):
    assert [path.name for path, result in enriched.items() if pipeline.enrich(result.data) != result] == []


def test_all_that_we_added_can_be_taken_out_again(enriched):
    assert [path.name for path, result in enriched.items() if without_ours(result.data) != path.read_bytes()] == []


def test_the_note_that_comes_with_the_bytes_gives_the_rows_that_they_do(enriched):
    differing = (
        path.name for path, done in enriched.items() if note_rows(done.note) != note_rows(load_note(done.data))
    )
    assert list(differing) == []


def test_no_mention_is_in_two_of_our_chains(enriched):
    for path, result in enriched.items():
        chains = [chain for chain in load_note(result.data).chains if not chain.upstream]
        mentions = [member.mention for chain in chains for member in chain.members]
        assert len(chains) == result.chains, path.name
        assert len({mention.key or (mention.begin, mention.end) for mention in mentions}) == len(mentions), path.name


def test_java_loads_the_output_whenever_it_loads_the_input(enriched, java, descriptor, tmp_path):
    outputs = {path: tmp_path / f"{number}.xmi" for number, path in enumerate(enriched)}
    for path, output in outputs.items():
        output.write_bytes(enriched[path].data)
    jobs = [(path, descriptor(name)) for path in enriched for name in descriptors(path)]
    answers = dict(zip(jobs, java([(outputs[path], "", types) for path, types in jobs]), strict=True))
    failed = [(path, "", types) for (path, types), readings in answers.items() if readings is None]
    assert java(failed) == [None] * len(failed)
    assert len(failed) < len(jobs) / 4
    assert all(found is None or len(found) == enriched[path].readings for (path, _), found in answers.items())


def test_cassis_loads_the_output_whenever_it_loads_the_input(enriched, stock):
    def load(data, path):
        try:
            return cassis.load_cas_from_xmi(io.BytesIO(data), stock(descriptors(path)[0]))
        except (cassis.typesystem.TypeNotFoundError, TypeError):
            return None

    loaded = 0
    for path, result in enriched.items():
        if cas := load(result.data, path):
            loaded += 1
            if loaded % 5 == 0:
                assert read_note(cas) == load_note(result.data), path.name
        else:
            assert load(path.read_bytes(), path) is None, path.name
    assert loaded > 100
