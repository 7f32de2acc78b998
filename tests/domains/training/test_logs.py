"""A pod's log as `farshore run` prints it, when the connection does not hold."""

from farshore.cli.pod_logs import printing_logs
from farshore.kube.client import Client
from farshore.kube.config import read_kubeconfig
from farshore.kube.objects import Key
from farshore.runtime.progress import PodLog, State, Step
from tests.support.proxy import refuse, stay_silent, stream
from tests.support.waiting import eventually

STEPS = [Step("j", State.RUNNING, "Running", log=PodLog(Key("ns", "pod"), "main", "1"))]


def lines(*texts):
    stamp = "2030-01-01T12:00:00.00000000{}Z {}\n".format
    return "".join(stamp(number, text) for number, text in enumerate(texts)).encode()


def following(request):
    return request.query["follow"] == "True"


async def test_no_line_is_lost_or_repeated_across_a_cut_and_the_end_of_the_run(proxy, capsys):
    proxy.spoil(following, stream(lines("one", "two") + b"2030-01-01T12:00:00.000000002Z thr"))
    proxy.spoil(following, stay_silent)
    proxy.spoil(bool, stream(lines("one", "two", "three", "10%\r100%\r")))
    async with Client(read_kubeconfig([proxy.kubeconfig])) as client, printing_logs(client) as logs:
        logs.follow(STEPS)
        await eventually(lambda: len(proxy.requests) == 2)
    assert capsys.readouterr().out == "one\ntwo\nthree\n100%\n"


async def test_a_log_that_may_not_be_read_is_mentioned_once(proxy, capsys):
    proxy.spoil(bool, refuse(403, "not yours"), times=None)
    async with Client(read_kubeconfig([proxy.kubeconfig])) as client, printing_logs(client) as logs:
        logs.follow(STEPS)
        said = await eventually(lambda: capsys.readouterr().err)
    assert (said, len(proxy.requests)) == ("No log of pod: not yours\n", 1)
