# Written by `make generate` from the subfolders. Edit those, and tools/dashboards.py.
apiVersion: v1
kind: ConfigMap
metadata: {name: prometheus-files, namespace: sparring}
data:
  kubernetes.yaml: |
    global: {scrape_interval: 5s, evaluation_interval: 15s}
    rule_files: [/etc/rules/alerts.yaml]
    scrape_configs:
      - job_name: sparring
        kubernetes_sd_configs:
          - role: pod
            namespaces: {own_namespace: true}
            selectors:
              - {role: pod, label: tier=run}
        relabel_configs:
          - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: .*metrics, action: keep}
          - {source_labels: [__meta_kubernetes_pod_phase], regex: Running, action: keep}
          - {source_labels: [__meta_kubernetes_pod_container_name], target_label: role}
          - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rules-files, namespace: sparring}
data:
  alerts.yaml: |
    groups:
      - name: sparring
        rules:
          - alert: SparringCoordinatorDown
            expr: absent(up{role="coordinator"} == 1)
            for: 3m
            labels: {severity: critical}
            annotations:
              summary: The coordinator is down, so nothing is being saved.
              action: Read its log. Wrong settings end it with one line that names the cause.

          - alert: SparringRunFailed
            expr: max(sparring_run_state{state="failed"}) == 1
            labels: {severity: critical}
            annotations:
              summary: The run has failed.
              action: "`sparring status` says why. Mend that and change any setting, and it resumes from its last checkpoint."

          - alert: SparringStalled
            expr: sum(changes(sparring_run_version[2m])) == 0 and on() max(sparring_run_state{state="running"}) == 1
            for: 3m
            labels: {severity: critical}
            annotations:
              summary: No version has been trained for five minutes.
              action: >-
                `sparring status` says who waits for whom. Look for pods that are pending or restarting. If a slow game
                takes this long over a batch, add AI servers or lower learner.batch.

          - alert: SparringLearnersStarve
            expr: >-
              avg(rate(sparring_idle_seconds_total{role="learner"}[2m])) > 0.75
              and on() max(sparring_run_state{state="running"}) == 1
            for: 10m
            labels: {severity: warning}
            annotations:
              summary: The learners wait for steps {{ $value | humanizePercentage }} of the time.
              action: >-
                Add AI servers, or set autoscale.max_servers. If the bottleneck is transport, add dispatchers instead.

          - alert: SparringLagHigh
            expr: >-
              max(sparring_run_lag_mean) / max(sparring_run_max_lag) > 0.6
              and on() max(sparring_run_state{state="running"}) == 1
            for: 5m
            labels: {severity: warning}
            annotations:
              summary: The mean lag is {{ $value | humanizePercentage }} of pool.max_lag.
              action: >-
                Raise learner.batch, or lower rollout.length or pool.reuse. If the weight delay has risen, look at the
                network between the nodes.

          # Overwriting is asked for, and a shutdown or a non-finite step has its own signs.
          - alert: SparringDroppingSteps
            expr: >-
              sum by (reason) (rate(sparring_run_drops_total{reason=~"stale|refused|game_crashed|interrupted"}[2m]))
              / on() group_left() sum(rate(sparring_steps_generated_total[2m])) > 0.05
            for: 5m
            labels: {severity: warning}
            annotations:
              summary: "{{ $value | humanizePercentage }} of the steps are dropped as {{ $labels.reason }}."
              action: >-
                stale: raise pool.max_lag or learner.batch. refused: give every pod the same image. game_crashed: the
                AI servers' logs have the seed. interrupted: find out why learners keep leaving.

          - alert: SparringNonFiniteSteps
            expr: sum by (reason) (increase(sparring_run_drops_total{reason=~"non_finite.*"}[10m])) > 0
            labels: {severity: warning}
            annotations:
              summary: Steps have been dropped as {{ $labels.reason }}.
              action: >-
                non_finite: the game gave NaN or infinity, and the AI servers' logs say in what. non_finite_gradient:
                lower learner.lr, or set precision=fp32.
---
apiVersion: v1
kind: ConfigMap
metadata: {name: grafana-files, namespace: sparring}
data:
  datasource.yaml: |
    apiVersion: 1
    datasources:
      - name: Prometheus
        uid: prometheus
        type: prometheus
        access: proxy
        url: http://prometheus:9090
        isDefault: true
        jsonData: {timeInterval: 5s}
  grafana.ini: |
    [dashboards]
    default_home_dashboard_path = /etc/dashboards/pipeline.json

    [analytics]
    reporting_enabled = false
    check_for_updates = false
    check_for_plugin_updates = false

    [plugins]
    preinstall_disabled = true
  provider.yaml: |
    apiVersion: 1
    providers:
      - name: Sparring
        type: file
        options: {path: /etc/dashboards}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: dashboards-files, namespace: sparring}
data:
  league.json: |
    {
     "annotations": {},
     "editable": true,
     "fiscalYearStartMonth": 0,
     "graphTooltip": 1,
     "links": [
      {
       "asDropdown": false,
       "icon": "",
       "includeVars": false,
       "keepTime": true,
       "placement": "inControlsMenu",
       "tags": [
        "sparring"
       ],
       "targetBlank": false,
       "title": "Sparring",
       "tooltip": "",
       "type": "dashboards"
      }
     ],
     "panels": [
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "The latest policy's, beside the fixed opponents'. league.anchor is at 0.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "This game has one team, or nothing has been rated yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 0
       },
       "id": 1,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_elo)",
         "instant": false,
         "legendFormat": "latest",
         "range": true,
         "refId": "A"
        },
        {
         "expr": "max by (opponent) (sparring_run_opponent_elo)",
         "instant": false,
         "legendFormat": "{{opponent}}",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Elo",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "The share of opposing teams outranked, draws counting half.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "max": 1,
         "min": 0,
         "noValue": "This game has one team, or nothing has been rated yet",
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 0
       },
       "id": 2,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max by (opponent) (sparring_run_against_score)",
         "instant": false,
         "legendFormat": "{{opponent}}",
         "range": true,
         "refId": "A"
        },
        {
         "expr": "max(sparring_run_eval_score)",
         "instant": false,
         "legendFormat": "mean",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Evaluation score",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Outright firsts.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "max": 1,
         "min": 0,
         "noValue": "This game has one team, or nothing has been rated yet",
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 0
       },
       "id": 3,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max by (opponent) (sparring_run_against_win_rate)",
         "instant": false,
         "legendFormat": "{{opponent}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Evaluation win rate",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "The hardest is the one that the latest policy scores least against.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "This game has one team, or nothing has been rated yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 8
       },
       "id": 4,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max by (snapshot) (sparring_run_snapshot_elo)",
         "instant": false,
         "legendFormat": "{{snapshot}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Elo of snapshots",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "In training games. Under a half against an old one, the policy has forgotten something.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "max": 1,
         "min": 0,
         "noValue": "This game has one team, or nothing has been rated yet",
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 8
       },
       "id": 5,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max by (snapshot) (sparring_run_snapshot_score)",
         "instant": false,
         "legendFormat": "{{snapshot}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Score against snapshots",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "In the pool.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "This game has one team, or nothing has been rated yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 8
       },
       "id": 6,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_snapshots)",
         "instant": false,
         "legendFormat": "snapshots",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Snapshots",
       "transparent": false,
       "type": "timeseries"
      }
     ],
     "refresh": "10s",
     "schemaVersion": 42,
     "tags": [
      "sparring"
     ],
     "templating": {},
     "time": {
      "from": "now-30m",
      "to": "now"
     },
     "timezone": "browser",
     "title": "Sparring: league",
     "uid": "sparring-league"
    }
  learning.json: |
    {
     "annotations": {},
     "editable": true,
     "fiscalYearStartMonth": 0,
     "graphTooltip": 1,
     "links": [
      {
       "asDropdown": false,
       "icon": "",
       "includeVars": false,
       "keepTime": true,
       "placement": "inControlsMenu",
       "tags": [
        "sparring"
       ],
       "targetBlank": false,
       "title": "Sparring",
       "tooltip": "",
       "type": "dashboards"
      }
     ],
     "panels": [
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Of the seats that train, over the latest episodes.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 0
       },
       "id": 1,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_return_mean)",
         "instant": false,
         "legendFormat": "mean",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Return",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "In steps of a seat that trains.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 0
       },
       "id": 2,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_episode_length_mean)",
         "instant": false,
         "legendFormat": "mean",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Episode length",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Of the returns, by the value head. At 0 it predicts nothing.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 0
       },
       "id": 3,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_explained_variance)",
         "instant": false,
         "legendFormat": "explained",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Explained variance",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Minus the dual-clip objective.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 8
       },
       "id": 4,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_policy_loss)",
         "instant": false,
         "legendFormat": "loss",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Policy loss",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "On standardised returns.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 8
       },
       "id": 5,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_value_loss)",
         "instant": false,
         "legendFormat": "loss",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Value loss",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "If it falls early, raise learner.entropy.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 8
       },
       "id": 6,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_entropy)",
         "instant": false,
         "legendFormat": "entropy",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Entropy",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "From the policy that played. Above learner.target_kl the learning rate sinks.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "sci"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 16
       },
       "id": 7,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_kl)",
         "instant": false,
         "legendFormat": "KL",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "KL",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "The share of ratios outside PPO's clip, and of those that the dual clip cut off. Lag raises both.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 16
       },
       "id": 8,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_clip_fraction)",
         "instant": false,
         "legendFormat": "clip",
         "range": true,
         "refId": "A"
        },
        {
         "expr": "max(sparring_run_dual_clip_fraction)",
         "instant": false,
         "legendFormat": "dual clip",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Clip fractions",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Before learner.max_grad_norm.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 16
       },
       "id": 9,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_grad_norm)",
         "instant": false,
         "legendFormat": "norm",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Gradient norm",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Each term's sum over an episode, before its weight.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "This game has one reward term, or no episode has ended",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 24
       },
       "id": 10,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max by (term) (sparring_run_term_mean)",
         "instant": false,
         "legendFormat": "{{term}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Reward terms",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "What each term adds to a return, whatever its sign. Between equals a zero-sum term has mean 0.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "This game has one reward term, or no episode has ended",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 24
       },
       "id": 11,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max by (term) (sparring_run_term_size) * abs(max by (term) (sparring_run_term_weight))",
         "instant": false,
         "legendFormat": "{{term}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Weighted size of reward terms",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "As they apply now.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "sci"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 24
       },
       "id": 12,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_lr)",
         "instant": false,
         "legendFormat": "learning rate",
         "range": true,
         "refId": "A"
        },
        {
         "expr": "max(sparring_run_entropy_weight)",
         "instant": false,
         "legendFormat": "entropy weight",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Schedules",
       "transparent": false,
       "type": "timeseries"
      }
     ],
     "refresh": "10s",
     "schemaVersion": 42,
     "tags": [
      "sparring"
     ],
     "templating": {},
     "time": {
      "from": "now-30m",
      "to": "now"
     },
     "timezone": "browser",
     "title": "Sparring: learning",
     "uid": "sparring-learning"
    }
  pipeline.json: |
    {
     "annotations": {},
     "editable": true,
     "fiscalYearStartMonth": 0,
     "graphTooltip": 1,
     "links": [
      {
       "asDropdown": false,
       "icon": "",
       "includeVars": false,
       "keepTime": true,
       "placement": "inControlsMenu",
       "tags": [
        "sparring"
       ],
       "targetBlank": false,
       "title": "Sparring",
       "tooltip": "",
       "type": "dashboards"
      }
     ],
     "panels": [
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Its state.",
       "fieldConfig": {
        "defaults": {
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 0,
        "y": 0
       },
       "id": 1,
       "options": {
        "colorMode": "none",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "percentChangeColorMode": "standard",
        "reduceOptions": {
         "calcs": [
          "lastNotNull"
         ]
        },
        "showPercentChange": false,
        "textMode": "name",
        "wideLayout": true
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max by (state) (sparring_run_state) == 1",
         "instant": true,
         "legendFormat": "{{state}}",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Run",
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Distinct steps, over the whole run.",
       "fieldConfig": {
        "defaults": {
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 4,
        "y": 0
       },
       "id": 2,
       "options": {
        "colorMode": "none",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "percentChangeColorMode": "standard",
        "reduceOptions": {
         "calcs": [
          "lastNotNull"
         ]
        },
        "showPercentChange": false,
        "textMode": "value",
        "wideLayout": true
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_steps_trained)",
         "instant": true,
         "legendFormat": "steps",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Steps trained",
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Trained, by all learners.",
       "fieldConfig": {
        "defaults": {
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 8,
        "y": 0
       },
       "id": 3,
       "options": {
        "colorMode": "none",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "percentChangeColorMode": "standard",
        "reduceOptions": {
         "calcs": [
          "lastNotNull"
         ]
        },
        "showPercentChange": false,
        "textMode": "value",
        "wideLayout": true
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sum(rate(sparring_steps_trained_total{role=\"learner\"}[$__rate_interval]))",
         "instant": true,
         "legendFormat": "steps",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Steps a second",
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "ai-server or learner, whichever idles less. transport if both idle for over half of the time.",
       "fieldConfig": {
        "defaults": {
         "noValue": "none",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 12,
        "y": 0
       },
       "id": 4,
       "options": {
        "colorMode": "none",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "percentChangeColorMode": "standard",
        "reduceOptions": {
         "calcs": [
          "lastNotNull"
         ]
        },
        "showPercentChange": false,
        "textMode": "name",
        "wideLayout": true
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max by (stage) (sparring_run_bottleneck) == 1 and on() max(sparring_run_state{state=\"running\"}) == 1",
         "instant": true,
         "legendFormat": "{{stage}}",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Bottleneck",
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Those that have a job.",
       "fieldConfig": {
        "defaults": {
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 16,
        "y": 0
       },
       "id": 5,
       "options": {
        "colorMode": "none",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "percentChangeColorMode": "standard",
        "reduceOptions": {
         "calcs": [
          "lastNotNull"
         ]
        },
        "showPercentChange": false,
        "textMode": "value",
        "wideLayout": true
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_servers)",
         "instant": true,
         "legendFormat": "servers",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "AI servers",
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "How many are firing. Prometheus' Alerts page says what to do about each.",
       "fieldConfig": {
        "defaults": {
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 20,
        "y": 0
       },
       "id": 6,
       "options": {
        "colorMode": "none",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "percentChangeColorMode": "standard",
        "reduceOptions": {
         "calcs": [
          "lastNotNull"
         ]
        },
        "showPercentChange": false,
        "textMode": "value",
        "wideLayout": true
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "count(ALERTS{alertstate=\"firing\"}) or vector(0)",
         "instant": true,
         "legendFormat": "alerts",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Alerts",
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "The lines lie together unless steps are dropped between two stages.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 4
       },
       "id": 7,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sum(rate(sparring_steps_generated_total{role=\"ai-server\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "played",
         "range": true,
         "refId": "A"
        },
        {
         "expr": "sum(rate(sparring_steps_sent_total{role=\"dispatcher\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "dispatched",
         "range": true,
         "refId": "B"
        },
        {
         "expr": "sum(rate(sparring_steps_received_total{role=\"memory-pool\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "stored in rings",
         "range": true,
         "refId": "C"
        },
        {
         "expr": "sum(rate(sparring_steps_received_total{role=\"learner\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "read by learners",
         "range": true,
         "refId": "D"
        },
        {
         "expr": "sum(rate(sparring_steps_trained_total{role=\"learner\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "trained",
         "range": true,
         "refId": "E"
        }
       ],
       "title": "Steps a second at each stage",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Learners wait for steps, and AI servers for room. Add to the side that does not wait.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "max": 1,
         "min": 0,
         "noValue": "No data yet",
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 4
       },
       "id": 8,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "avg(rate(sparring_idle_seconds_total{role=\"learner\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "learners",
         "range": true,
         "refId": "A"
        },
        {
         "expr": "avg(rate(sparring_idle_seconds_total{role=\"ai-server\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "AI servers",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Time spent waiting",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Empty rings mean too few AI servers. Full ones hold the servers back.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "max": 1,
         "min": 0,
         "noValue": "No data yet",
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 4
       },
       "id": 9,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sparring_ring_fill",
         "instant": false,
         "legendFormat": "{{instance}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Ring fill",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Versions between playing a step and training on it. Steps over the limit are dropped.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 12
       },
       "id": 10,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max(sparring_run_lag_mean)",
         "instant": false,
         "legendFormat": "mean",
         "range": true,
         "refId": "A"
        },
        {
         "expr": "max(sparring_run_max_lag)",
         "instant": false,
         "legendFormat": "pool.max_lag",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Lag",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "How often each step is trained on.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 12
       },
       "id": 11,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sum(rate(sparring_step_uses_total{role=\"learner\"}[$__rate_interval])) / (sum(rate(sparring_steps_trained_total{role=\"learner\"}[$__rate_interval])) > 0)",
         "instant": false,
         "legendFormat": "uses",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Reuse",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "By reason. The manual's Architecture page explains each.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 12
       },
       "id": 12,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sum by (reason) (rate(sparring_run_drops_total[$__rate_interval]))",
         "instant": false,
         "legendFormat": "{{reason}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Steps dropped a second",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "From the learner's publishing to an AI server's having them whole.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "s"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 20
       },
       "id": 13,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sum(rate(sparring_weight_delay_seconds_total{role=\"ai-server\"}[$__rate_interval])) / (sum(rate(sparring_weights_received_total{role=\"ai-server\"}[$__rate_interval])) > 0)",
         "instant": false,
         "legendFormat": "mean",
         "range": true,
         "refId": "A"
        },
        {
         "expr": "max(rate(sparring_weight_delay_seconds_total[$__rate_interval]) / (rate(sparring_weights_received_total[$__rate_interval]) > 0))",
         "instant": false,
         "legendFormat": "slowest server",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Weight delay",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Raw bytes for each byte that the dispatchers send.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 20
       },
       "id": 14,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": false
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sum(rate(sparring_bytes_received_total{role=\"dispatcher\"}[$__rate_interval])) / (sum(rate(sparring_bytes_sent_total{role=\"dispatcher\"}[$__rate_interval])) > 0)",
         "instant": false,
         "legendFormat": "ratio",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Compression",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Between the services.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "Bps"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 20
       },
       "id": 15,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sum(rate(sparring_bytes_sent_total{role=\"ai-server\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "raw steps",
         "range": true,
         "refId": "A"
        },
        {
         "expr": "sum(rate(sparring_bytes_sent_total{role=\"dispatcher\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "compressed steps",
         "range": true,
         "refId": "B"
        },
        {
         "expr": "sum(rate(sparring_blob_bytes_served_total{role=\"learner\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "weights and checkpoints from learners",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "Traffic",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Those that answer.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 28
       },
       "id": 16,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sum by (role) (up{job=\"sparring\"})",
         "instant": false,
         "legendFormat": "{{role}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Processes",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "By all processes of a role, without isolated games.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "short"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 28
       },
       "id": 17,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "sum by (role) (rate(process_cpu_seconds_total{job=\"sparring\"}[$__rate_interval]))",
         "instant": false,
         "legendFormat": "{{role}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Cores in use",
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "prometheus"
       },
       "description": "Of each role's largest process.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "showPoints": "never"
         },
         "noValue": "No data yet",
         "unit": "bytes"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 28
       },
       "id": 18,
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "asc"
        }
       },
       "repeatDirection": "h",
       "targets": [
        {
         "expr": "max by (role) (process_resident_memory_bytes{job=\"sparring\"})",
         "instant": false,
         "legendFormat": "{{role}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Memory",
       "transparent": false,
       "type": "timeseries"
      }
     ],
     "refresh": "10s",
     "schemaVersion": 42,
     "tags": [
      "sparring"
     ],
     "templating": {},
     "time": {
      "from": "now-30m",
      "to": "now"
     },
     "timezone": "browser",
     "title": "Sparring: pipeline",
     "uid": "sparring-pipeline"
    }
