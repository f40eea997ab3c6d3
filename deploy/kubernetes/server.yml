# It runs no repository's code, so it needs no more than an ordinary pod.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pullwright-server
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: pullwright-server }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pullwright-server }
    spec:
      # service.shutdownSeconds, and time to let go of the runs.
      terminationGracePeriodSeconds: 300
      automountServiceAccountToken: false
      # They would be called PULLWRIGHT_*, like the settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: pullwright
          image: pullwright
          args: [serve, --log-format, json]
          envFrom:
            - configMapRef: { name: pullwright-addresses }
            - secretRef: { name: pullwright }
          ports:
            - { name: http, containerPort: 7855 }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          resources:
            requests: { cpu: 500m, memory: 1Gi, ephemeral-storage: 50Gi }
          volumeMounts:
            - { name: settings, mountPath: /etc/pullwright, readOnly: true }
            - { name: caches, mountPath: /var/lib/pullwright }
      volumes:
        - name: settings
          configMap: { name: pullwright-settings }
        # cache.diskMb, and room for what is in use.
        - name: caches
          emptyDir: { sizeLimit: 50Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: pullwright
spec:
  selector: { app.kubernetes.io/name: pullwright-server }
  ports:
    - { name: http, port: 7855, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pullwright-server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: pullwright-server }
