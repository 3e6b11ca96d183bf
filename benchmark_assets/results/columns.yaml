# What each column of the views means, for `ctxbench reference columns`. `view.column` holds in that view alone.
# A suite kind describes its own in its columns.py.

# What was measured
suite: The suite's name in the study.
task_id: The task's ID in its suite.
question: The task's question.
evidence: The IDs of the records that the task needs.
quotes: The parts of those records that it needs, where it does not need them whole.
task_type: ids, boolean, choice, number, text, list or open.
expected: The right answer's values. Empty where the data does not say.
choices: A choice task's options.
rubric: What a right reply to an open task holds.
sql: The query that works the answer out.
behaviour: The kind of question, by which results are grouped.
origin: Who wrote the question, as generated, drafted or brought.
wording: verbatim or reworded for a generated question, else own.
cluster: Shared by tasks that are not independent. Intervals allow for it.
tasks.position: The task's place in its suite.
tasks.data: The task's own file or history, where a suite has several.
scale: The store's size, in records, or a history's length in tokens.
repeat: Which of the study's repeats it is.
cell: The key of the model, strategy, harness and device.
model: The model's name in the study, or na where there is none.
strategy: The strategy's name, with its settings if it is a variant of a sweep.
harness: The harness's name, or na where there is none.
device: The device's name in the study.
scenario: Shared by tasks that are played in order, in one workspace.
snapshot_sha256: The hash of the data's snapshot.
store_sha256: The hash of the store that was asked.

# What was handed over
retrieval_id: Identifies the task, store and strategy.
records_in_store: The store's size.
records_examined: The records that the strategy read or scored.
records_selected: The records in the context.
tokens_injected: The context's size. One tiktoken encoding, named in the report, counts for every model.
recall: >-
  The share of the evidence that is whole in the context's text, whatever the strategy claims. Null for a task
  with none, and for a summary or a total that does not hold it all.
recall_all: Whether all of the evidence is in the context.
precision: The share of the context's records that are evidence. Null for an empty context.
answer_delivered: >-
  Whether the answer's values are in the context, or in a reply from the strategy, as whole words and numbers.
  Null where a text cannot tell, as for yes or no, a choice, an open answer or no answer. A count or a total is
  delivered only if it is stated, though a small number may stand there by chance.
evidence_only: All the evidence and nothing else. For a question with no answer, no record at all.
over_budget: Whether the context passed `context_budget`. Null for a strategy that has none.
context_sha256: The hash of the context.
retrieval.seconds: Wall time to choose the context.
retrieval.error: Why the strategy failed.

# Preparing
preparation_id: The strategy's work on the store. Attempts share it, so count each once. It owns its calls.
prepare_seconds: Wall time of the strategy's work on the store, whenever that was done.
prepare_cpu_seconds: CPU time of that work.
prepare_peak_rss_mb: Peak memory of that work, without the model servers.
index_bytes: The size of what the strategy stored.

# An attempt
attempt_id: Identifies the attempt. Its own calls join on this and `round`.
round: Rises each time that the attempt is made again.
status: answered, truncated, does_not_fit, budget_stop or error.
reason: Why it has that status, or why the judge gave no verdict.
resumable: Whether the next run makes it again, without --retry-failed.
reply: The reply's text.
answered_by: Who gave the reply, as model or strategy.
strategy_answer: The answer that the strategy worked out, whether or not it was the reply.
route: The way that the strategy went to its context or answer.
token_allowance: The tokens that the attempt could use.
tools: The tools that the strategy granted.
tools_called: The tools that were called.
history: Shared by attempts that may see each other's turns.
harness_account: What the harness itself reported of its usage, as JSON.
steps: The model's replies, in a scenario's task.
trace_id: The Langfuse trace.
finished_at: When the attempt ended.

# Its grade
grade_id: Identifies the grading of this attempt against this answer.
score: From 0 to 1. Null where the judge gave no verdict.
correct: Only an answered attempt can be correct. Null where the judge gave no verdict.
chance: What a blind guess scores, as 0.5 for boolean or one over the number of choices. Else null.
fault: >-
  For a wrong reply, retrieval if the strategy gave it, if evidence was missing, or if records were offered for a
  question with no answer. Otherwise model. Null if the model gave it and the task gives no evidence.
valid: False if an audit failed or a user invalidated it.
invalid_reason: Why it is not valid.
right_without_context: >-
  Whether the model got this task right in every scored attempt under `none`. Null if that is not measured, and
  for a preference task or a question with no answer.
judge: The judge's name. Null for a reply that went to no judge.
judge_sha256: The hash of the judge and its prompts, on which `attempts` joins `calibration`.
judge_agreement: The share of the calibration cases that the judge got right.
judge_reliable: Whether that is enough. `where judge_reliable is not false` leaves out unreliable grades.
judge_stop: error or budget_stop, while the verdict waits for the next run.
verdict_id: The `owner` of the judge's call.
verdict_reason: The judge's own reason.

# Tokens and money
calls: The attempt's model calls, to select and to answer.
calls_unknown: Those whose cost is not known.
prompt_tokens: As the model counted. It includes `cached_tokens` and `cache_write_tokens`.
cached_tokens: Prompt tokens that were read from a cache.
cache_write_tokens: Prompt tokens that were written to a cache.
completion_tokens: As the model counted. It includes `reasoning_tokens`.
reasoning_tokens: Tokens of thinking.
usd: What the budget was charged. An attempt's includes the price of the replies that it reused.
usd_measured: The part of `usd` that is known, which is a lower bound.
served_model: The model that the server named.
structured: Whether the reply was held to a JSON schema.

# Time and the device
seconds: Wall time to select and answer, without loading, waits or retries.
step_seconds: Its share for choosing the context, building the prompt and answering, as JSON.
cpu_seconds: Of the cell process, its children, and embedded or named model servers.
peak_rss_mb: Peak memory of those processes, sampled ten times a second.
machine: The worker's name.
hardware: The processor, cores, memory and system.
cores_limit: The limit on cores that was in force.
ram_limit_mb: The limit on memory that was in force.
context_window: The window that was in force, in tokens.
enforcement: How each limit was held.
exceeded: The limit that it went over.
model_server: embedded, named (by `process`) or remote.
first_token_seconds: From sending the first answer call to its first token.
prefill_seconds: Reading the prompt, without its cached part.
prefill_tokens_per_second: The speed of that reading.
decode_seconds: Writing the reply after its first token, with sampling, which a JSON schema slows.
decode_tokens_per_second: The speed of that writing.
prompt_cache: cold or warm.
load_seconds: Starting the answering model's server, with warm-up. It is in no attempt's time.
energy_joules: What the whole machine's processors and memory used meanwhile, idle power included.
other_cores: How many cores' worth of other work the machine did meanwhile.
busy: Whether other work could have bent the timings.

# A call
call_id: The call's number in the ledger.
owner: The attempt, preparation, verdict or other work that made the call.
calls.stage: prepare, select, answer, judge or setup.
state: in_flight, then replied, failed or lost.
calls.error: Why the call failed.
calls.usd: What the budget was charged. It is 0 for a reused reply.
usd_reserved: The most that it could have cost, which was set aside before it left.
cost_known: False where the reservation stands in for the cost.
started_at: When the call began.
calls.seconds: The call's wall time.
served_by: The provider to which a router passed it.
counted_tokens: The prompt's tokens, as counted before it was sent.
raw_usage: The usage in the provider's own form, as JSON.
request: The messages, tools and settings, as JSON.
tool_calls: The tools that the reply called, as JSON.
sent: The body that was sent.
received: The body that came back.
reused_from: The `call_id` of the call that this one copies. A copy never left, and cost nothing.
usd_saved: The price of the call that it copies.

coverage.stage: retrieval, answers or verdicts.
coverage.key: The strategy, for retrieval, and else the cell.
coverage.planned: The rows that the study asks for.
coverage.measured: Those that exist.
coverage.errors: Those that ended in an error.
coverage.budget_stops: Those that a limit on spending stopped.
coverage.resumable: Those that the next run takes up again.

calibration.position: The case's place among the cases.
calibration.kind: The kind of reply that the case tries the judge on.
calibration.question: The case's question.
calibration.reply: The reply that was judged.
calibration.expected: The right verdict.
calibration.verdict: The judge's verdict. Null if it gave none.
calibration.agrees: Whether the two are the same.
calibration.reason: The judge's own reason.

audits.audit: The audit's name.
audits.outcome: passed, failed or could not tell.
audits.reason: The commonest reason for that outcome.
audits.passed: The attempts that were sound.
audits.failed: The attempts in which it found its fault.
audits.could_not_tell: The attempts whose records lack what it needs.

dropped.look: The race's round after which the cell went out, or 0 if it was weeded out by its retrieval.
dropped.tasks: The tasks that it had answered.
dropped.accuracy: Its accuracy then.
dropped.leader: The cell that it lost to.
dropped.leader_accuracy: That cell's accuracy then.
dropped.odds: How many times over the stake against it had grown. It takes 20 to drop a cell.
dropped.dropped_at: When it went out.
dropped.reason: Why it went out.
