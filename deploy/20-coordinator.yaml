apiVersion: apps/v1
kind: Deployment
metadata: {name: coordinator, namespace: sparring}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: coordinator}
  template:
    metadata:
      labels: {app: coordinator, tier: run}
    spec:
      serviceAccountName: coordinator
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: secrets
          image: sparring:local
          args: [secret, --kubernetes, token/token, grafana/password]
          resources:
            requests: {cpu: 50m, memory: 128Mi}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      containers:
        - name: coordinator
          image: sparring:local
          args:
            - serve
            - coordinator
            - /etc/sparring/run.yaml
            - --run-dir=/runs/$(RUN)
            - --listen=0.0.0.0:7700
            - --metrics-port=9100
            - --kubernetes
          env:
            - {name: RUN, value: run} # Another name starts another run, and leaves this one on the volume.
            - name: SPARRING_TOKEN
              valueFrom:
                secretKeyRef: {name: token, key: token}
          ports:
            - {name: metrics, containerPort: 9100}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
          volumeMounts:
            - {name: runs, mountPath: /runs}
            - {name: run, mountPath: /etc/sparring, readOnly: true}
          startupProbe:
            httpGet: {path: /healthz, port: 9100}
            periodSeconds: 1
            failureThreshold: 600 # It makes the game first.
          livenessProbe:
            httpGet: {path: /healthz, port: 9100}
            timeoutSeconds: 5
            periodSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: 9100}
            timeoutSeconds: 5
            periodSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      volumes:
        - name: runs
          persistentVolumeClaim: {claimName: runs}
        - name: run
          configMap: {name: run}
---
apiVersion: v1
kind: Service
metadata: {name: coordinator, namespace: sparring}
spec:
  selector: {app: coordinator}
  publishNotReadyAddresses: true # Workers keep trying anyway, and need not wait for a probe.
  ports:
    - port: 7700
