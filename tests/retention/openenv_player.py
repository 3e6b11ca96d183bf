"""Plays episodes with OpenEnv's own client, and prints their scores. It runs in the client's environment.

python openenv_player.py URL EPISODE...
"""

import json
import sys

from openenv import GenericEnvClient


def keep_first(seen):
    return {"operation": "add" if seen["memory_count"] < seen["metadata"]["memory_capacity"] else "noop"}


def keep_latest(seen):
    full = seen["memory_count"] == seen["metadata"]["memory_capacity"]
    return {"operation": "remove", "remove_index": 0} if full else {"operation": "add"}


def play(env, episode, policy):
    result = env.reset(episode_id=episode)
    while not result.done:
        result = env.step(policy(result.observation))
    assert env.state()["episode_id"] == episode
    assert result.reward == result.metadata["task_score"]
    return result.reward


url, *episodes = sys.argv[1:]
with GenericEnvClient(base_url=url).sync() as env:
    policies = {"keep-first": keep_first, "keep-latest": keep_latest}
    scores = {name: {key: play(env, key, policy) for key in episodes} for name, policy in policies.items()}
print(json.dumps(scores))
