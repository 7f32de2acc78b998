import msgspec
from hypothesis import given
from hypothesis import strategies as st

from farshore.kube.errors import Forbidden, NotFound
from farshore.kube.objects import Key, Kind, Object
from farshore.runtime.cache import Cache


class Box(Object, frozen=True):
    size: int = 0


BOX = Kind("v1", "Box", "boxes", Box)


def raw(version, name="a", uid="1", labels=None, **fields):
    metadata = {"name": name, "uid": uid, "resourceVersion": str(version), "labels": labels or {}}
    return msgspec.Raw(msgspec.json.encode({"metadata": metadata, **fields}))


def box(*arguments, **fields):
    return msgspec.json.decode(raw(*arguments, **fields), type=Box)


def versions(cache):
    return [each.version for each in cache]


def test_our_write_is_seen_at_once_and_not_undone_by_a_lagging_watch_or_list():
    cache = Cache(BOX)
    cache.wrote(box(5))
    cache.changed(raw(3), 3)
    cache.listed([], 4)
    assert versions(cache) == [5]


def test_a_late_reply_does_not_bring_back_what_the_watch_saw_deleted():
    cache = Cache(BOX)
    cache.changed(raw(5), 5)
    cache.deleted(raw(6), 6)
    cache.wrote(box(5))
    assert versions(cache) == []


def test_what_we_deleted_stays_gone_while_the_watch_catches_up():
    cache = Cache(BOX)
    cache.changed(raw(1), 1)
    cache.removed(box(1))
    cache.changed(raw(2), 2)
    cache.listed([raw(2)], 2)
    assert versions(cache) == []


def test_a_write_outside_the_selector_is_not_cached():
    cache = Cache(BOX, {"owner": None, "tier": "gold"})
    cache.wrote(box(1, "a", labels={"owner": "x", "tier": "gold"}))
    cache.wrote(box(2, "b", labels={"owner": "x", "tier": "tin"}))
    assert versions(cache) == [1]


def test_an_unreadable_object_is_reported_and_stops_nothing():
    cache, reports = Cache(BOX), []
    cache.unreadable.subscribe(reports.append)
    cache.listed([raw(1, "a", "A"), raw(2, "b", "B", size="huge"), raw(3, "c", "C")], 3)
    cache.changed(raw(4, "a", "A", size=None), 4)

    assert versions(cache) == [1, 3]
    assert [(obj.name, "$.size" in cause) for obj, cause in reports] == [("b", True), ("a", True)]


def test_a_cache_is_settled_when_it_is_filled_or_its_kind_is_not_installed():
    listed, absent, refused = Cache(BOX), Cache(BOX), Cache(BOX)
    listed.listed([], 1)
    absent.failed(NotFound(404, "no such kind"))
    refused.failed(Forbidden(403, "not allowed"))
    assert [each.settled.is_set() for each in (listed, absent, refused)] == [True, True, False]
    assert not absent.filled.is_set()


def test_an_index_follows_changes():
    cache = Cache(BOX)
    cache.changed(raw(1, size=1), 1)
    by_size = cache.index(lambda each: [each.size, each.size])
    cache.changed(raw(2, size=2), 2)
    assert (by_size.keys(1), by_size.keys(2)) == ([], [Key("", "a")])


@given(st.lists(st.booleans(), max_size=12), st.randoms(use_true_random=False))
def test_however_replies_and_the_watch_interleave_time_never_runs_backwards(deletions, random):
    cache, seen = Cache(BOX), []
    cache.changes.subscribe(lambda change: change.new and seen.append(change.new.version))
    watch, replies, uid = [], [], 0
    for version, deletion in enumerate(deletions, start=1):
        state = raw(version, uid=str(uid))
        watch.append(
            lambda s=state, v=version, d=deletion: (cache.deleted if d else cache.changed)(s, v)
        )
        if not deletion:
            replies.append(lambda v=version, u=uid: cache.wrote(box(v, uid=str(u))))
        uid += deletion
    random.shuffle(replies)
    while watch or replies:
        random.choice([stream for stream in (watch, replies) if stream]).pop(0)()

    assert seen == sorted(set(seen))
    assert versions(cache) == ([len(deletions)] if deletions and not deletions[-1] else [])
