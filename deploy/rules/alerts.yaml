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
