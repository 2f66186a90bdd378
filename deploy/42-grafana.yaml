apiVersion: apps/v1
kind: Deployment
metadata: {name: grafana, namespace: sparring}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: grafana}
  template:
    metadata:
      labels: {app: grafana, tier: monitoring}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 472
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: grafana
          image: grafana/grafana:12.4.3
          env:
            - name: GF_SECURITY_ADMIN_PASSWORD
              valueFrom:
                secretKeyRef: {name: grafana, key: password}
            - {name: GF_PATHS_CONFIG, value: /etc/sparring/grafana.ini}
          ports:
            - {name: http, containerPort: 3000}
          resources:
            requests: {cpu: 25m, memory: 256Mi}
          volumeMounts:
            - {name: settings, mountPath: /etc/sparring/grafana.ini, subPath: grafana.ini}
            - {name: settings, mountPath: /etc/grafana/provisioning/datasources/sparring.yaml, subPath: datasource.yaml}
            - {name: settings, mountPath: /etc/grafana/provisioning/dashboards/sparring.yaml, subPath: provider.yaml}
            - {name: dashboards, mountPath: /etc/dashboards, readOnly: true}
            - {name: data, mountPath: /var/lib/grafana}
          readinessProbe:
            httpGet: {path: /api/health, port: 3000}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /api/health, port: 3000}
            timeoutSeconds: 5
            failureThreshold: 30 # It builds its database first.
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      volumes:
        - name: settings
          configMap: {name: grafana-files}
        - name: dashboards
          configMap: {name: dashboards-files}
        - name: data
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata: {name: grafana, namespace: sparring}
spec:
  selector: {app: grafana}
  ports:
    - port: 3000
