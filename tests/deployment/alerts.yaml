# For `promtool test rules`. Each case lists every alert that fires, so none may fire beside it.
rule_files: [../../deploy/rules/alerts.yaml]
evaluation_interval: 15s

tests:
  - name: a healthy run, whose coordinator is replaced and whose servers drain
    interval: 15s
    input_series:
      - {series: 'up{role="coordinator", instance="a"}', values: 1x19 stale}
      - {series: 'up{role="coordinator", instance="b"}', values: _x24 1x80}
      - {series: 'sparring_run_state{state="running", instance="a"}', values: 1x19 stale}
      - {series: 'sparring_run_state{state="running", instance="b"}', values: _x24 1x80}
      - {series: 'sparring_run_version{instance="a"}', values: 0+100x19 stale}
      - {series: 'sparring_run_version{instance="b"}', values: _x24 2400+100x80}
      # The new pod's count goes on from the old one's, and that is no new drop.
      - {series: 'sparring_run_drops_total{reason="non_finite", instance="a"}', values: 32x19 stale}
      - {series: 'sparring_run_drops_total{reason="non_finite", instance="b"}', values: _x24 32x80}
      - {series: 'sparring_run_drops_total{reason="shutdown"}', values: 0+500x100}
      - {series: 'sparring_run_drops_total{reason="stale"}', values: 0+40x100}
      - &played {series: 'sparring_steps_generated_total{role="ai-server"}', values: 0+1000x100}
      - {series: 'sparring_idle_seconds_total{role="learner"}', values: 0+10x100}
      - {series: 'sparring_idle_seconds_total{role="ai-server"}', values: 0+15x100}
      - {series: sparring_run_lag_mean, values: 128x100}
      - &limit {series: sparring_run_max_lag, values: 256x100}
    promql_expr_test:
      - expr: &ever count by (alertname, reason) (max_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 20m
        exp_samples: []

  - name: a finished run, whose last figures stay
    interval: 15s
    input_series:
      - &up {series: 'up{role="coordinator"}', values: 1x100}
      - {series: 'sparring_run_state{state="running"}', values: 0x100}
      - {series: 'sparring_run_state{state="finished"}', values: 1x100}
      - {series: 'sparring_run_state{state="failed"}', values: 0x100}
      - {series: sparring_run_version, values: 7x100}
      - &starving {series: 'sparring_idle_seconds_total{role="learner"}', values: 0+12x100}
      - &lagging {series: sparring_run_lag_mean, values: 192x100}
      - *limit
    promql_expr_test:
      - {expr: *ever, eval_time: 20m, exp_samples: []}

  - name: a stall from the fifth minute
    interval: 15s
    input_series:
      - *up
      - &running {series: 'sparring_run_state{state="running"}', values: 1x100}
      - {series: sparring_run_version, values: 0+1x20 20x80}
    promql_expr_test:
      - {expr: *ever, eval_time: 9m, exp_samples: []}
      - {expr: *ever, eval_time: 10m30s, exp_samples: [{labels: '{alertname="SparringStalled"}', value: 1}]}

  - name: starvation
    interval: 15s
    input_series: [*up, *running, *starving, &training {series: sparring_run_version, values: 0+1x100}]
    promql_expr_test:
      - {expr: *ever, eval_time: 9m, exp_samples: []}
      - {expr: *ever, eval_time: 13m, exp_samples: [{labels: '{alertname="SparringLearnersStarve"}', value: 1}]}

  - name: lag
    interval: 15s
    input_series: [*up, *running, *training, *lagging, *limit]
    promql_expr_test:
      - {expr: *ever, eval_time: 4m, exp_samples: []}
      - {expr: *ever, eval_time: 6m, exp_samples: [{labels: '{alertname="SparringLagHigh"}', value: 1}]}

  - name: a tenth of the steps are stale, and more are overwritten on purpose
    interval: 15s
    input_series:
      - *up
      - *played
      - {series: 'sparring_run_drops_total{reason="stale"}', values: 0+100x100}
      - {series: 'sparring_run_drops_total{reason="overwritten"}', values: 0+500x100}
    promql_expr_test:
      - expr: *ever
        eval_time: 8m
        exp_samples: [{labels: '{alertname="SparringDroppingSteps", reason="stale"}', value: 1}]

  - name: one skipped update
    interval: 15s
    input_series: [*up, {series: 'sparring_run_drops_total{reason="non_finite_gradient"}', values: 0x19 512x80}]
    promql_expr_test:
      - {expr: *ever, eval_time: 4m, exp_samples: []}
      - expr: *ever
        eval_time: 5m30s
        exp_samples: [{labels: '{alertname="SparringNonFiniteSteps", reason="non_finite_gradient"}', value: 1}]
      - {expr: ALERTS, eval_time: 17m, exp_samples: []}

  - name: a run that fails, and then its coordinator too
    interval: 15s
    input_series:
      - {series: 'up{role="coordinator"}', values: 1x20 0x80}
      - {series: 'sparring_run_state{state="failed"}', values: 0x4 1x15 stale}
    alert_rule_test:
      - alertname: SparringCoordinatorDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The coordinator is down, so nothing is being saved.
              action: Read its log. Wrong settings end it with one line that names the cause.
    promql_expr_test:
      - {expr: *ever, eval_time: 7m, exp_samples: [{labels: '{alertname="SparringRunFailed"}', value: 1}]}
