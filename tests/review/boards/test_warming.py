from benchmark.harness.ledger import add_verdict
from benchmark.models import Verdict
from benchmark.scores.results import State
from review.boards.facts import facts_of
from review.boards.warming import Warmer
from tests.support import make_episode, make_task


def test_a_run_is_read_as_its_verdicts_arrive(db, django_assert_num_queries):
    warmer, episode = Warmer(), make_episode(make_task())
    for outcome, state in (("failed", State.FAILED), ("passed", State.PASSED)):
        add_verdict(Verdict(episode=episode, outcome=outcome))
        warmer.rests_until = 0
        while warmer.on_tick() or warmer.waiting:
            pass
        # Only the question whether it has changed
        with django_assert_num_queries(1):
            assert facts_of([episode.run])[episode.run_id]["state"].tolist() == [state]
