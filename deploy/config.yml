# The settings of the server and of every worker. docs/settings.md lists them all.
server:
  host: 0.0.0.0
  tokens:
    operator: { variable: PULLWRIGHT_TOKEN, role: operator }
    metrics: { variable: PULLWRIGHT_METRICS_TOKEN, role: viewer }
service:
  # A step that is still going on after this is cut short, and done again by another worker.
  shutdownSeconds: 270
cache:
  diskMb: 40960
review:
  automatic: true
# forges:
#   work:
#     kind: github
#     repositories: [acme/shop]
#     webhookSecretVariable: WEBHOOK_SECRET
