# No `replicas`: it starts at one, and applying again keeps what `kubectl scale` or the coordinator chose.
apiVersion: apps/v1
kind: Deployment
metadata: {name: learner, namespace: sparring}
spec:
  strategy: # A full cluster has no room for a spare pod.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}
  selector:
    matchLabels: {app: learner}
  template:
    metadata:
      labels: {app: learner, tier: run}
      annotations: {kubectl.kubernetes.io/default-container: learner}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 90 # It stays until the coordinator has its state.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: memory-pool
          image: sparring:local
          restartPolicy: Always # A sidecar.
          args: [serve, memory-pool, "--coordinator=coordinator:7700", "--listen=0.0.0.0:7701", --metrics-port=9101]
          env:
            - name: SPARRING_TOKEN
              valueFrom:
                secretKeyRef: {name: token, key: token}
          ports:
            - {name: pool-metrics, containerPort: 9101}
          resources:
            requests: {cpu: 25m, memory: 192Mi}
          volumeMounts:
            - {name: ring, mountPath: /dev/shm}
          startupProbe:
            httpGet: {path: /healthz, port: 9101}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: 9101}
            timeoutSeconds: 5
            periodSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: 9101}
            timeoutSeconds: 5
            periodSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      containers:
        - name: learner
          image: sparring:local
          args: [serve, learner, "--coordinator=coordinator:7700", "--listen=0.0.0.0:7700", --metrics-port=9100]
          env:
            - name: SPARRING_TOKEN
              valueFrom:
                secretKeyRef: {name: token, key: token}
          ports:
            - {name: metrics, containerPort: 9100}
          resources:
            requests: {cpu: 150m, memory: 640Mi}
          volumeMounts:
            - {name: ring, mountPath: /dev/shm}
          startupProbe:
            httpGet: {path: /healthz, port: 9100}
            periodSeconds: 1
            failureThreshold: 120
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
        - name: ring
          emptyDir: {medium: Memory, sizeLimit: 1Gi}
