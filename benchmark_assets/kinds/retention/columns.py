"""The view that only this kind fills: a row for each step of an episode, from the log that is its reply."""

VIEWS = {
    "steps": """
        select * exclude (expected), list_contains(expected, task_id || ':' || step) as relevant from (
            select attempt_id, suite, task_id, behaviour as difficulty, repeat, model, strategy, device,
                valid, expected, unnest(from_json(if(harness = 'na', reply, null), '[{
                    "step": "integer", "message": "text", "operation": "text", "remove_index": "integer",
                    "invalid": "text", "fallback": "boolean", "memory": ["integer"], "reward": "double"
                }]'), max_depth := 2)
            from stored.current where harness = 'na'
        )"""
}
DESCRIPTIONS = {
    "steps.difficulty": "The episode's difficulty.",
    "steps.step": "The step's number, from 1.",
    "steps.message": "The step's message.",
    "steps.relevant": "The message's label.",
    "steps.operation": "The action that was played.",
    "steps.remove_index": "The slot that the action emptied.",
    "steps.invalid": "What was wrong with the policy's own action.",
    "steps.fallback": "Whether `keywords` took its place.",
    "steps.memory": "The steps whose messages are held afterwards.",
    "steps.reward": "The change in score. Null without `feedback`.",
}
