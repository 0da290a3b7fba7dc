from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.mqtt.lane import RETRY_S, Lane
from edge_agent.store.progress import Cursor


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["send", "send", "accept", "accept", "refuse", "wait", "lose"]), max_size=80))
def test_nothing_is_settled_that_the_broker_did_not_accept(actions):
    cursor, accepted, now = Cursor(topic="stroke"), set(), 0.0
    lane, unanswered = Lane(cursor), []
    for action in actions:
        if action == "send":
            unanswered += [lane.depart(lane.sent + 1) for _ in range(lane.room(now, 3))]
        elif action == "wait":
            now += RETRY_S
            lane.settle(now - 1)
        elif action == "lose":
            lane, unanswered = Lane(cursor), []
        elif unanswered:
            flight = unanswered.pop(0)
            accepted |= {flight.seq} if action == "accept" else set()
            lane.answer(flight, action == "accept", now)
        assert cursor.settled <= cursor.acked
        assert accepted >= set(range(1, cursor.acked + 1))


def test_a_new_connection_repeats_what_the_broker_may_not_have_saved():
    lane = Lane(Cursor(topic="stroke"))
    for seq in range(1, 11):
        lane.answer(lane.depart(seq), True, now=seq - 0.5)
    lane.settle(until=7)
    assert Lane(lane.cursor).sent == 7


def test_after_a_refusal_one_message_tries_alone():
    lane = Lane(Cursor(topic="stroke"))
    lane.answer(lane.depart(1), True, 0)
    for flight in [lane.depart(2), lane.depart(3)]:
        lane.answer(flight, False, 0)
    assert (lane.sent, lane.room(1, 50), lane.room(RETRY_S, 50)) == (1, 0, 1)
