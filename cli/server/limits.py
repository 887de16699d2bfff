"""The limits on a request. docs/service.md and the OpenAPI document state them."""

BODY_BYTES = 4 * 2**20
BODY_SECONDS = 30
RECORDS = 5000
WAIT_MS = 60_000
ANSWER_BYTES = 64 * 2**20
QUEUED_REQUESTS = 2048
# Longer than a load balancer's usual minute, so that it is the one to close an idle connection.
IDLE_SECONDS = 75
SHUTDOWN_SECONDS = 20
