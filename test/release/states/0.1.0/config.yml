models:
  strong: [anthropic/claude-sonnet-5-6]
budget:
  usd: 5
follow:
  overlapHours: 0
  lookSeconds: 2
review:
  automatic: true
service:
  pollSeconds: 2
forges:
  work:
    kind: gitea
    url: http://127.0.0.1:43643
    repositories: [acme/shop]
    webhookSecretVariable: WEBHOOK_SECRET
rollout:
  shop:
    repositories: [acme/shop]
    mode: canary
    percent: 50
    settings:
      budget: { proofAttempts: 2 }
