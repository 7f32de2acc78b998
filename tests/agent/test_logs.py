from farshore.agent.logs import Logs
from farshore.mqtt.messages import LogRequest, encode


def read(logs, reply=None, name="job"):
    return logs.answer(LogRequest("id", name, *((reply.offset, reply.instance) if reply else ())))


def test_a_reader_gets_each_whole_line_once():
    logs = Logs(is_shared=True)
    log, split = logs.open("job"), "é".encode()
    log.write(b"one\ntw" + split[:1])
    first = read(logs)
    log.write(split[1:] + b"\n")
    second = read(logs, first)
    assert [first.text, second.text, read(logs, second).text] == ["one\n", "twé\n", ""]
    assert read(logs, name="another job").text == ""

    restarted = Logs(is_shared=True)
    restarted.open("job").write(b"new\n")
    assert read(restarted, second).text == "new\n"


def test_a_flood_keeps_its_end_and_each_reply_fits_a_small_packet():
    logs = Logs(is_shared=True)
    logs.open("job").write(b"\x01" * 2**20 + b"end\n")
    replies = [read(logs)]
    while replies[-1].has_more:
        replies.append(read(logs, replies[-1]))
    text = "".join(each.text for each in replies)
    assert text == "[786436 characters are no longer kept]\n" + "\x01" * (2**18 - 4) + "end\n"
    assert max(len(encode(each)) for each in replies) < 120 * 1024


def test_nothing_is_kept_unless_the_owner_shares_it():
    logs = Logs(is_shared=False)
    assert (logs.open("job"), read(logs).is_shared) == (None, False)
