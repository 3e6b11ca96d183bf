"""Eight checks that a comparison is what it claims to be, made from the recorded requests and replies."""

AUDITS = {
    "delivery": "The context reached the model whole, in the request and by the server's own token count.",
    "nothing_extra": "Under `none`, no data reached the model.",
    "tools": "The tools that were offered and called are those declared.",
    "isolation": "No attempt carries another's history beyond its declared lifetime.",
    "identity": "The model that answered is the one asked for, with no fallback.",
    "distinct_conditions": "Strategies whose contexts or tools differ did not send the same request.",
    "parity": "Compared cells had the same inputs, sampling, limits, selector and judge.",
    "accounting": "Every call has an owner, and the harness's usage agrees with the gateway's.",
}
