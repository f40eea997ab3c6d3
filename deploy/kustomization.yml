# No pod of it has ever run: see docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pullwright
resources:
  - kubernetes/server.yml
  - kubernetes/workers.yml
  - kubernetes/autoscaling.yml
images:
  - name: pullwright
    newName: registry.example/pullwright
    newTag: 0.1.0
# Their names follow their content, so a change to either rolls the pods.
configMapGenerator:
  - name: pullwright-settings
    files: [config.yml]
  - name: pullwright-addresses
    literals:
      - PULLWRIGHT_CONFIG=/etc/pullwright/config.yml
      - PULLWRIGHT_POSTGRES_URL=postgresql://pullwright@postgres.example:5432/pullwright
      - PULLWRIGHT_TEMPORAL_ADDRESS=temporal.example:7233
