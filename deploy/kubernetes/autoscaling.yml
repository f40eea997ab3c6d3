# For KEDA, which reads the queue's depth from the server. No Prometheus is needed.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: pullwright-metrics
spec:
  secretTargetRef:
    - { parameter: token, name: pullwright, key: PULLWRIGHT_METRICS_TOKEN }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: pullwright-fixes
spec:
  scaleTargetRef: { name: pullwright-fixes }
  minReplicaCount: 0
  maxReplicaCount: 20
  pollingInterval: 15
  # A worker that goes takes its caches with it, so it goes only after a quiet quarter of an hour.
  cooldownPeriod: 900
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: { stabilizationWindowSeconds: 900 }
  triggers:
    - type: metrics-api
      authenticationRef: { name: pullwright-metrics }
      metadata:
        url: http://pullwright.pullwright.svc:7855/metrics
        authMode: bearer
        format: prometheus
        valueLocation: pullwright_queue_depth{kind="fix"}
        # What one worker takes at once.
        targetValue: "4"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: pullwright-reviews
spec:
  scaleTargetRef: { name: pullwright-reviews }
  minReplicaCount: 0
  maxReplicaCount: 20
  pollingInterval: 15
  # A worker that goes takes its caches with it, so it goes only after a quiet quarter of an hour.
  cooldownPeriod: 900
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: { stabilizationWindowSeconds: 900 }
  triggers:
    - type: metrics-api
      authenticationRef: { name: pullwright-metrics }
      metadata:
        url: http://pullwright.pullwright.svc:7855/metrics
        authMode: bearer
        format: prometheus
        valueLocation: pullwright_queue_depth{kind="review"}
        # What one worker takes at once.
        targetValue: "8"
