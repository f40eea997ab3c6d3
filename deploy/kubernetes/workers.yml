# One pool for fixes and one for reviews. They set no number of replicas: autoscaling.yml does.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pullwright-fixes
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: pullwright-fixes }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pullwright-fixes }
    spec:
      # service.shutdownSeconds, and time to let go of the runs.
      terminationGracePeriodSeconds: 300
      automountServiceAccountToken: false
      # They would be called PULLWRIGHT_*, like the settings.
      enableServiceLinks: false
      # bubblewrap makes user namespaces and mounts /proc in them. An unmasked /proc needs the pod's own users.
      hostUsers: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: Unconfined }
        appArmorProfile: { type: Unconfined }
      containers:
        - name: pullwright
          image: pullwright
          args:
            [
              worker,
              --concurrent-runs,
              "4",
              --concurrent-reviews,
              "0",
              --host,
              0.0.0.0,
              --port,
              "7855",
              --log-format,
              json,
            ]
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
            procMount: Unmasked
          resources:
            requests: { cpu: "4", memory: 16Gi, ephemeral-storage: 100Gi }
          volumeMounts:
            - { name: settings, mountPath: /etc/pullwright, readOnly: true }
            - { name: caches, mountPath: /var/lib/pullwright }
      volumes:
        - name: settings
          configMap: { name: pullwright-settings }
        # cache.diskMb, and room for what is in use.
        - name: caches
          emptyDir: { sizeLimit: 100Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pullwright-reviews
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: pullwright-reviews }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pullwright-reviews }
    spec:
      # service.shutdownSeconds, and time to let go of the runs.
      terminationGracePeriodSeconds: 300
      automountServiceAccountToken: false
      # They would be called PULLWRIGHT_*, like the settings.
      enableServiceLinks: false
      # bubblewrap makes user namespaces and mounts /proc in them. An unmasked /proc needs the pod's own users.
      hostUsers: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: Unconfined }
        appArmorProfile: { type: Unconfined }
      containers:
        - name: pullwright
          image: pullwright
          args:
            [
              worker,
              --concurrent-runs,
              "0",
              --concurrent-reviews,
              "8",
              --host,
              0.0.0.0,
              --port,
              "7855",
              --log-format,
              json,
            ]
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
            procMount: Unmasked
          resources:
            requests: { cpu: "4", memory: 16Gi, ephemeral-storage: 100Gi }
          volumeMounts:
            - { name: settings, mountPath: /etc/pullwright, readOnly: true }
            - { name: caches, mountPath: /var/lib/pullwright }
      volumes:
        - name: settings
          configMap: { name: pullwright-settings }
        # cache.diskMb, and room for what is in use.
        - name: caches
          emptyDir: { sizeLimit: 100Gi }
