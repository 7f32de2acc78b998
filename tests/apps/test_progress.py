import io

from farshore.apps.flower.progress import Progress


def test_the_log_is_kept_without_flowers_colours():
    progress = Progress()
    progress.copying(io.StringIO()).write("\x1b[92mINFO \x1b[0m: [ROUND 1/2]\n")
    assert progress.log() == b"INFO : [ROUND 1/2]\n"
