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
